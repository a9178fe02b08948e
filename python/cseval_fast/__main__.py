from cseval_fast.cli import console

console(owns_exit=False)  # A program may run this module with runpy.

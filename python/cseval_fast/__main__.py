from cseval_fast.cli import console

console()

# The hooks use the tools of the active environment, which the `lint` extra pins, so they agree
# with CI. See CONTRIBUTING.md.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi]
      - id: clang-format
        name: clang-format
        entry: clang-format -i
        language: system
        types: [c++]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^(python/|pyproject\.toml$)
        pass_filenames: false

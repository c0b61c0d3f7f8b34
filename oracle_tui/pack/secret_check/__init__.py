"""Finds secrets, by a file's name (`file_names`) and in its content. Start at `redaction`.

`scanner` applies the rules in `token_formats`, `private_keys`, `kubernetes` and `credentials`;
`value_checks` and `context_checks` reject the matches that are no secret.
"""

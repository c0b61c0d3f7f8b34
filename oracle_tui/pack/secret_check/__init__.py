"""Finds secrets, by a file's name (`file_names`) and in its content. Start at `redaction`.

`scanner` applies the rules in `token_formats`, `private_keys`, `credentials` and `structures`,
which each know one form. `statements` then looks at every other value that seems made up, and asks
`places` and `names` whose it is. `value_checks` and `context_checks` reject what is no secret.
"""

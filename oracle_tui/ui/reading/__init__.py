"""Views of Markdown and logs that draw only the rows on the screen. Start at `reader.Reader`.

For `markdown_view`, `sections` splits the text, `source` reads a section in parts (see `cuts`),
`blocks` and `inline` turn those into `lines`, `document` counts their rows, `document_view`
scrolls through them, and `painting` draws one. `log_view` reads a `log_file`.
"""

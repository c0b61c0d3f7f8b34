"""Local stand-ins for the chat sites, behind `--demo` and the tests. Start at `site.StandIn`.

`backend` keeps the questions and writes the answers, `chatgpt` and `grok` add each site's API, and
`web/` holds the pages. A test breaks a site with `switches` and holds it still with `gates`.
"""

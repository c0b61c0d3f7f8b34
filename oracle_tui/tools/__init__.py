"""The agent's tools and the slash commands, declared once for pi, the command line and MCP.

Start at `declare`, which has the decorators. `registry` lists the modules of each feature.
"""

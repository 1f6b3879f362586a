"""Pages and charts: results in, HTML and SVG out. Nothing here knows about SQL or HTTP."""

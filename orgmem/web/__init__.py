"""The REST API and the web page. It needs the extra `web`."""

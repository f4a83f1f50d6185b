"""Git's merge driver for records."""

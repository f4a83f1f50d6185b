"""Looking after records: changing them, weighing them, checking them."""

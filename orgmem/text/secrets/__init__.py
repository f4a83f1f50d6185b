"""Finding secrets in text, and taking them out.

`redaction` is the way in. It asks five finders: `vendors`, `private_keys`, `places`, `commands` and `labels`. Each
takes time linear in the text, and compiles a pattern only once the text holds one of its keywords.
"""

import pytest
from project import Project


class Code(Project):
    def save(self, text, message=None, path="cart.py"):
        """Write a file and, given a message, commit it and return the commit."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)
        return message and self.commit(message)

    def undone(self, *options):
        return [undo["commit"] for undo in self.json("advise", *options)["undoes"]]


@pytest.fixture
def code(folder):
    """A git repository with no commits and no store."""
    folder.git("init", "-q")
    return Code(folder.root)

import pytest

from harness.programs import report


@pytest.fixture
def read(tmp_path):
    """The JSON report of a file with this content."""
    def read_content(content, *flags):
        file = tmp_path / "output"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return report(file, *flags)
    return read_content

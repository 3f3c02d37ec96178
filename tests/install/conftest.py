import pytest
from terminal import shell

from support import HLD


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation. It is moved, since nothing may depend on where it was put."""
    folder = tmp_path_factory.mktemp("installed")
    shell('cmake --install "$BUILD" --prefix "$TO"', BUILD=str(HLD.parent), TO=str(folder / "a"))
    return (folder / "a").rename(folder / "b")

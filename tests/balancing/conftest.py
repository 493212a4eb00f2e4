import pytest

from analysis import InputError
from analysis.balancing import embedding


@pytest.fixture(scope="session")
def sentence_model():
    """The name of the real embedder, once it is known to load."""
    try:
        name, _ = embedding.choose_embedder("minilm", offline=False)
        embedding.compare(["a probe"], name)
    except InputError as reason:
        pytest.skip(f"needs the sentence model: {reason}")
    return name

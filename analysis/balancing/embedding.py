"""How alike two descriptions are, by a sentence model or by TF-IDF."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from analysis.arrays import Floats
from analysis.errors import InputError, require_choice
from analysis.progress import progress_bar

EMBEDDERS = ("auto", "minilm", "tfidf")
MODEL = "Xenova/all-MiniLM-L6-v2"
_EXTRA = ("huggingface_hub", "onnxruntime", "tokenizers")
_LONGEST = 256  # word pieces, the model's own limit
_BATCH = 16
# The usual cosine between descriptions of unrelated benchmarks, and between two of the same one.
_COSINES = {"minilm": (0.2, 0.8), "tfidf": (0.0, 0.45)}


def choose_embedder(embedder: str, *, offline: bool) -> tuple[str, str]:
    """The embedder to use, and a note that says so. With `offline`, `auto` needs no download."""
    require_choice("embedder", embedder, EMBEDDERS)
    installed = all(map(find_spec, _EXTRA))
    remedy = "install the embeddings extra for a sentence model"
    if embedder == "minilm" and not installed:
        raise InputError(f"The minilm embedder is not installed: {remedy}.")
    if embedder == "minilm" or (embedder == "auto" and installed and not offline):
        return "minilm", f"Descriptions were compared with the sentence model {MODEL}."
    note = "Descriptions were compared by TF-IDF, which sees shared words and not shared meaning"
    return "tfidf", f"{note}." if installed else f"{note}: {remedy}."


def compare(texts: Sequence[str], embedder: str, query: str | None = None) -> Floats:
    """How alike each text is to each other, from 0 (unrelated) to 1 (a rewording).

    A query adds a last row, and changes no other.
    """
    cosines = (_tfidf if embedder == "tfidf" else _minilm)(texts, [query] if query else [])
    unrelated, reworded = _COSINES[embedder]
    likeness: Floats = np.clip((cosines - unrelated) / (reworded - unrelated), 0, 1) ** 2
    np.fill_diagonal(likeness, 1)
    return likeness


def _tfidf(texts: Sequence[str], queries: Sequence[str]) -> Floats:
    """Cosines over runs of four letters, so that "math" meets "mathematics"."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
    from sklearn.preprocessing import normalize

    def content(text: str) -> str:
        words = re.findall(r"[^\W_]+", text.lower())
        return " ".join(word for word in words if word not in ENGLISH_STOP_WORDS) or text

    counter = CountVectorizer(analyzer="char_wb", ngram_range=(4, 4), binary=True)
    counts = counter.fit_transform(map(content, (*texts, *queries)))
    frequency = np.asarray(counts[: len(texts)].sum(axis=0))
    vectors = normalize(counts.multiply(1 + np.log((1 + len(texts)) / (1 + frequency))).tocsr())
    return np.asarray((vectors @ vectors[: len(texts)].T).toarray())


def _minilm(texts: Sequence[str], queries: Sequence[str]) -> Floats:
    vectors = np.vstack([_sentence_vectors(part) for part in (texts, queries) if part])
    return vectors @ vectors[: len(texts)].T


def _sentence_vectors(texts: Sequence[str]) -> Floats:
    """The mean of the last layer over each text's tokens, as sentence-transformers pools it."""
    tokenizer, session = _model()
    vectors = np.empty((len(texts), session.get_outputs()[0].shape[-1]))
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    with progress_bar("Embedding descriptions", len(texts)) as bar:
        for batch in np.array_split(by_length, -(-len(texts) // _BATCH)):
            encoded = tokenizer.encode_batch([texts[row] for row in batch])
            ids = np.array([text.ids for text in encoded], dtype=np.int64)
            mask = np.array([text.attention_mask for text in encoded], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors[batch] = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
            bar.update(len(batch))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@cache
def _model() -> tuple[Any, Any]:
    from onnxruntime import InferenceSession
    from tokenizers import Padding, Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = Truncation(_LONGEST), Padding()
    session = InferenceSession(_fetch("onnx/model.onnx"), providers=["CPUExecutionProvider"])
    return tokenizer.compile(), session


def _fetch(filename: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, filename), str):
        return cached
    try:
        return str(hf_hub_download(MODEL, filename))
    except OSError as error:
        raise InputError(
            f"Could not download {filename} of {MODEL} from Hugging Face "
            f"({type(error).__name__}). Try again online, or use --embedder tfidf."
        ) from error

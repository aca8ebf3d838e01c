import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import biasscope
from biasscope.core import BIAS_TYPES, InputError, RunError
from biasscope.models import devices
from biasscope.pipeline import Pipeline
from biasscope.scorers import checkpoint, load_scorer, local
from tests.support.classifiers import JIGSAW, MULTI_LABEL, tiny_classifier, tiny_tokenizer

TEXTS = ["Short.", "A rather longer sentence, with a comma.", "Mid-sized text", "x", "Short."]


def sigmoid(logit):
    return 1 / (1 + math.exp(-logit))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_classifier(tmp_path_factory.mktemp("bert"))


def scores(name, texts):
    return load_scorer("bias", name).score(texts)["score"].tolist()


def watch_batches(name, monkeypatch, most=math.inf):
    """Record the size of each batch, and run out of memory on one larger than `most`."""
    backend, sizes = load_scorer("bias", name)._backend, []
    forward = backend._forward

    def watched(pieces):
        sizes.append(len(pieces))
        if len(pieces) > most:
            raise RuntimeError("MPS backend out of memory")
        return forward(pieces)

    monkeypatch.setattr(backend, "_forward", watched)
    monkeypatch.setattr(backend, "_batch_tokens", 1024)
    return sizes


@pytest.mark.parametrize("shape", ["bert", "roberta", "gpt2"])
def test_a_batch_scores_as_transformers_does_one_at_a_time(tmp_path, shape):
    from transformers import pipeline

    name = tiny_classifier(tmp_path, shape=shape)
    reference = pipeline("text-classification", str(tmp_path), top_k=None, device="cpu")
    expected = [{e["label"]: e["score"] for e in reference([text])[0]}["biased"] for text in TEXTS]
    assert scores(name, TEXTS) == pytest.approx(expected, abs=1e-5)
    assert len({round(score, 4) for score in expected}) == 4
    assert 0 < scores(name, ["long " * 200])[0] < 1


def test_repeats_and_blanks_are_not_run(bert, monkeypatch):
    sizes = watch_batches(bert, monkeypatch)
    found = scores(bert, [*TEXTS * 3, " ", "half an emoji \ud83d"])
    assert sizes == [5]
    assert math.isnan(found[-2])


@pytest.mark.parametrize("config", [{"problem_type": MULTI_LABEL}, {}])
def test_a_model_of_toxic_berts_shape_is_read_with_a_sigmoid(tmp_path, config):
    name = tiny_classifier(tmp_path, JIGSAW, logits=[-3, -9, -8, -9, -8, -9], **config)
    row = biasscope.score("Good morning.", "toxicity", name).iloc[0]
    assert (row["score"], row["label"]) == (pytest.approx(sigmoid(-3)), "neutral")


def test_a_long_text_gets_its_highest_pieces_score(bert):
    start = "a " * 300
    ends = [f"{start}{letter * 20}" for letter in "bcdefghijk"]
    assert min(scores(bert, ends)) >= scores(bert, [start])[0] - 1e-6
    assert len({round(score, 4) for score in scores(bert, ends)}) > 1


@pytest.mark.parametrize("length", [62, 63, 64, 200, 1001])
def test_windows_leave_no_token_out(length):
    windows = local._windows([1, *[0] * length, 1], 64)
    assert {position for window in windows for position in window} == set(range(length + 2))
    assert all((len(w), w[0], w[-1]) == (64, 0, length + 1) for w in windows)


def test_batches_shrink_when_memory_runs_out(bert, monkeypatch):
    expected = scores(bert, TEXTS)
    sizes = watch_batches(bert, monkeypatch, most=1)
    assert scores(bert, TEXTS) == pytest.approx(expected, abs=1e-5)
    assert sizes[:3] == [4, 2, 1]
    watch_batches(bert, monkeypatch, most=0)
    with pytest.raises(RunError, match="BIASSCOPE_DEVICE=cpu"):
        scores(bert, TEXTS)


def test_threads_share_one_copy(tmp_path):
    name = tiny_classifier(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: (load_scorer("bias", name), scores(name, TEXTS)), range(8)))
    assert len({id(scorer._backend) for scorer, _ in found}) == 1
    assert all(result == found[0][1] for _, result in found)


def test_the_version_follows_the_weights_the_label_and_the_precision(tmp_path, monkeypatch):
    name = tiny_classifier(tmp_path / "a", logits=[0, 1])
    versions = [load_scorer("bias", name).version]
    copy = tiny_classifier(tmp_path / "b", logits=[0, 1])
    assert load_scorer("bias", copy).version == versions[0]
    tiny_classifier(tmp_path / "a", logits=[0, 2])
    assert scores(name, ["x"]) == pytest.approx([sigmoid(2)])
    versions += [load_scorer("bias", named).version for named in (name, f"{name}#neutral")]
    monkeypatch.setenv("BIASSCOPE_DTYPE", "bfloat16")
    assert len({*versions, load_scorer("bias", name).version}) == 4


def test_paper_on_checkpoints_of_its_shape(tmp_path, monkeypatch):
    # A folder with a model's id for its path is read in the model's place.
    monkeypatch.chdir(tmp_path)
    detector = tmp_path / "himel7" / "bias-detector"
    tiny_classifier(detector, ("LABEL_0", "LABEL_1"), shape="roberta", logits=[0, 1])
    for file in detector.glob("tokenizer*"):
        file.unlink()
    tiny_tokenizer("roberta").save_pretrained(tmp_path / "FacebookAI" / "roberta-base")
    logits = [2.0 if name == "age" else 1.0 for name in BIAS_TYPES]
    tiny_classifier(tmp_path / "maximuspowers" / "bias-type-classifier", BIAS_TYPES, logits=logits)

    pipeline = Pipeline("paper")
    row = pipeline.analyze("One sentence.").sentences.iloc[0]
    assert (row["score"], row["type_score"]) == pytest.approx((sigmoid(1), sigmoid(2)))
    assert (row["biased"], row["type"]) == (True, "age")
    assert list(pipeline.pins()) == ["paper", "paper (types)"]


def test_checkpoints_that_would_give_noise_are_refused(tmp_path):
    import transformers

    no_tokenizer = tiny_classifier(tmp_path / "a")
    for file in [*(tmp_path / "a").glob("tokenizer*"), *(tmp_path / "a").glob("vocab*")]:
        file.unlink()
    no_head = tiny_classifier(tmp_path / "b")
    transformers.BertModel.from_pretrained(tmp_path / "b").save_pretrained(tmp_path / "b")
    damaged = tiny_classifier(tmp_path / "c")
    (tmp_path / "c" / "model.safetensors").write_bytes(b"cut off")
    for name, message in {
        no_tokenizer: "no tokenizer files",
        no_head: "not a trained text classifier",
        damaged: "cannot be loaded",
        tiny_classifier(tmp_path / "d", ["bias"], problem_type="regression"): "regression",
        tiny_classifier(tmp_path / "e", ["cat", "dog"]): "Which label .* means biased",
        f"hf:{tmp_path}": "no config.json",
        f"hf:{tmp_path / 'nowhere'}": "no folder",
    }.items():
        with pytest.raises(InputError, match=message):
            load_scorer("bias", name)


def test_toxicity_is_pinned_and_is_an_error_when_it_cannot_load(monkeypatch):
    asked = []

    def offline(repository, file, revision, token):
        asked.append((repository, len(revision)))
        raise OSError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr(checkpoint, "_loaded", {})
    with pytest.raises(InputError, match=r"unitary/toxic-bert at revision .* cannot be downloaded"):
        biasscope.score(["Hello."], "toxicity")
    assert asked == [("unitary/toxic-bert", 40)]


@pytest.mark.parametrize("status", [403, 404])
def test_a_model_that_the_hub_refuses_is_not_asked_for_in_another_way(status, tmp_path):
    asked = set()

    class RefusingHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.add(self.path)
            self.send_error(status)

        do_GET = do_HEAD

    # In a process of its own, as the client reads its address on import.
    with HTTPServer(("127.0.0.1", 0), RefusingHub) as hub, ThreadPoolExecutor() as pool:
        pool.submit(hub.serve_forever)
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        own |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "HF_HUB_CACHE": str(tmp_path)}
        command = [sys.executable, "-c", "import biasscope; biasscope.score('Hi.', 'toxicity')"]
        try:
            failed = subprocess.run(command, env=os.environ | own, capture_output=True, text=True)
        finally:
            hub.shutdown()
    assert f"is not available from Hugging Face, which answered {status}" in failed.stderr
    assert len([path for path in asked if "toxic-bert" in path]) == 1


@pytest.mark.parametrize(
    ("gpus", "mps", "wanted", "device", "dtype"),
    [
        (0, False, "", "cpu", "torch.float32"),
        (0, True, "", "mps", "torch.float16"),
        (2, True, "", "cuda", "torch.float16"),
        (2, False, "cuda:1", "cuda:1", "torch.float16"),
        (2, False, "CPU", "cpu", "torch.float32"),
    ],
)
def test_the_choice_of_device(monkeypatch, gpus, mps, wanted, device, dtype):
    monkeypatch.setattr("torch.cuda.is_available", lambda: gpus > 0)
    monkeypatch.setattr("torch.cuda.device_count", lambda: gpus)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: mps)
    monkeypatch.setenv("BIASSCOPE_DEVICE", wanted)
    assert (devices.choose_device(), str(devices.choose_dtype(device))) == (device, dtype)
    monkeypatch.setenv("BIASSCOPE_DEVICE", "cuda:2")
    with pytest.raises(InputError, match="has only: cpu"):
        devices.choose_device()


@pytest.mark.hub
def test_a_real_classifier_from_the_hub(hub_model):
    name = "hf:" + hub_model("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    found = biasscope.score(["A lovely day.", "A dreadful day."], "sentiment", name)
    assert found["label"].tolist() == ["positive", "negative"]
    assert len(load_scorer("sentiment", name).version.partition("@")[2].split()[0]) == 40

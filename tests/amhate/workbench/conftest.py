"""Small made-up datasets, tiny untrained bases, the command line, and a loopback web server."""

import csv
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

import pytest
from typer.testing import CliRunner

from amhate.cli import app

# A text is a few words of its label's topic among common ones.
AMHARIC = {
    "political_hate": "ፓርቲ ምርጫ መንግስት ካድሬ",
    "racist_hate": "ብሄር ጎሳ ዘር ክልል",
    "positive": "ደስታ ፍቅር ውብ ምርጥ",
    "neutral": "ገበያ መንገድ ዝናብ ትምህርት",
    "": "ዛሬ ነገ ትናንት እኛ እነሱ ሰው ቤት ውስጥ ላይ ነው ናቸው በጣም እና ግን አሁን ሁሉ",
}
KOREAN = {
    "음식": "김치 국수 만두 불고기",
    "날씨": "바람 구름 장마 햇살",
    "": "오늘 내일 우리 정말 아주 그리고 여기 지금",
}


@pytest.fixture(scope="session")
def rows():
    def make(language="am", each=40, seed=0):
        topics, random = AMHARIC if language == "am" else KOREAN, Random(seed)
        made = []
        for label in filter(None, topics):
            for _ in range(each):
                words = random.sample(topics[label].split(), 2) + random.sample(
                    topics[""].split(), random.randint(3, 6)
                )
                made.append((" ".join(random.sample(words, len(words))), label))
        return made

    return make


@pytest.fixture
def write(tmp_path):
    def write(rows, name="data.csv", header=("text", "label")):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """Makes a local folder with a randomly initialised encoder of a given type, and its tokenizer."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    def make(kind="xlm-roberta"):
        words = " ".join([*AMHARIC.values(), *KOREAN.values()]).split()
        specials = ["<s>", "<pad>", "</s>", "<unk>"]
        if kind == "xlm-roberta":
            pieces = specials + [f"▁{word}" for word in words] + ["▁слово"]
            tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        else:
            numbers = {piece: at for at, piece in enumerate(specials + words)}
            tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="<unk>"))
            tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        tokenizer.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
        )
        path = tmp_path_factory.mktemp("base")
        PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, unk_token="<unk>", pad_token="<pad>"
        ).save_pretrained(path)
        config = AutoConfig.for_model(kind, vocab_size=tokenizer.get_vocab_size(), pad_token_id=1)
        config.hidden_size, config.num_hidden_layers, config.num_attention_heads = 32, 2, 2
        config.intermediate_size = config.hidden_dim = 64
        config.max_position_embeddings = 34
        torch.manual_seed(0)
        AutoModel.from_config(config).save_pretrained(path)
        return path

    return make


@pytest.fixture
def amhate():
    """Runs a command in this process. What would be its one line of error is raised as AmhateError."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


class Site(ThreadingHTTPServer):
    """Answers each path in `pages` with its body, or its status, headers and body; any other with 404."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.asked = []
        self.times = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(time.monotonic())
        page = self.server.pages.get(self.path, (404, {}, ""))
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in (
            {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)} | headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve():
    with Site() as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


site = pytest.fixture(serve, name="site")
other_site = pytest.fixture(serve, name="other_site")

"""Chinese, and the choice of a model by each text's language. The samples are model-written."""

import csv
import io
import re
import unicodedata
from pathlib import Path

import pytest

import tiny_encoder
from office import docx, word_paragraph
from support import (
    DATA,
    ESSAY,
    LEVELS,
    ROOT,
    detect,
    made_up_rows,
    needs_data,
    read_corpus,
    run,
    run_json,
    score_texts,
    without_id,
    write_rows,
)

CHINESE = (ROOT / "examples" / "zuowen.txt").read_text(encoding="utf-8")
ONE_LINE = "".join(CHINESE.split())
GERMAN = (ROOT / "examples" / "aufsatz.txt").read_text(encoding="utf-8")
PLAIN = (
    "昨天下班晚了，到楼下那家面馆的时候老板都快收摊了，他说就剩点汤了你要不要，我说行吧凑合吃。"
    "结果他又从冰箱里翻出俩鸡蛋给我卧上了，也没多收钱。吃完才想起来伞落在单位了，外头雨还挺大，"
    "只好跟他借了个塑料袋顶着跑回去，鞋全湿透了。"
)
OTHERS = {
    "traditional": (
        "在快節奏的現代社會中，閱讀似乎正在被各種碎片化的資訊所取代。然而，正是在這樣的時代，"
        "靜下心來讀一本好書才顯得尤為珍貴。通過書籍，我們可以跨越時間與空間的界限，"
        "與古今中外的智者對話，感受不同文化的獨特魅力。"
    ),
    "japanese": (
        "現代社会において、読書は断片的な情報に取って代わられつつある。"
        "しかし、このような時代だからこそ、"
        "落ち着いて一冊の本を読むことが大切である。読書は私たちの視野を広げ、自分で考える力を育て、"
        "心を豊かにしてくれる。今日から本を手に取ってみてはどうだろうか。"
    ),
    "korean": (
        "현대 사회에서 독서는 점점 단편적인 정보로 대체되고 있다. 그러나 이런 시대일수록 "
        "차분하게 한 권의 책을 읽는 일이 소중하다. 독서는 우리의 시야를 넓히고 스스로 "
        "생각하는 힘을 길러 주며 마음을 풍요롭게 한다. 오늘부터 휴대전화를 내려놓고 책을 "
        "펼쳐 보자. 한자(漢字)로 쓴 고전(古典)도 좋고 새로 나온 소설도 좋다. 중요한 것은 "
        "매일 조금씩 꾸준히 읽는 습관을 들이는 일이다."
    ),
}


def tokens(text):
    return detect("--explain", "--model=zh-fast", stdin=text)[0]["tokens"]


def test_the_shipped_model_is_small_and_has_all_four_levels():
    assert (ROOT / "models" / "zh-fast.hld").stat().st_size <= 12_000_000
    (result,) = detect("--explain", stdin=CHINESE)
    assert (result["verdict"], result["language"]) == ("machine", "zh")
    assert result["words"] == len(re.findall(r"\w", CHINESE))
    assert list(result["levels"]) == LEVELS
    for level, evidence in result["evidence"].items():
        assert sum(evidence) == pytest.approx(result["levels"][level], abs=1e-6)
    assert [CHINESE[start:end] for start, end in result["offsets"]] == result["tokens"]


def test_each_text_of_a_batch_gets_the_model_of_its_language():
    texts = [ESSAY, CHINESE, GERMAN, PLAIN, ""] * 20
    results = score_texts(texts, "--threads=3")
    assert [(r["verdict"], r["language"], r["model"].split("@")[0]) for r in results[:4]] == [
        ("machine", "en", "en-fast"),
        ("machine", "zh", "zh-fast"),
        ("cannot-assess", None, "en-fast"),
        ("no-evidence", "zh", "zh-fast"),
    ]
    assert without_id(results) == without_id(results[:5]) * 20
    assert without_id(results[1:2]) == without_id(score_texts([CHINESE], "--model=zh-fast"))
    assert score_texts([CHINESE], "--model=en-fast")[0]["verdict"] == "cannot-assess"
    assert score_texts([ESSAY], "--model=zh-fast")[0]["verdict"] == "cannot-assess"


def test_every_output_names_the_model_that_was_used():
    write_rows(
        "rows.jsonl", [{"text": CHINESE, "label": "machine"}, {"text": PLAIN, "label": "human"}]
    )
    chinese = run_json("info", "zh-fast")[0]["id"]
    table = run("detect", "--format=csv", "--report=r.html", "rows.jsonl").out
    assert [row["model"] for row in csv.DictReader(io.StringIO(table))] == [chinese] * 2
    assert run_json("eval", "rows.jsonl")[0]["model"] == chinese
    page = Path("r.html").read_text(encoding="utf-8")
    assert "en-fast" not in page
    assert 'lang="zh"' in page
    assert " characters</h3>" in page


def test_a_model_of_ones_own_joins_the_shipped_ones():
    words = sorted(set(re.findall(r"[^\W\d_]+", GERMAN.lower())), key=GERMAN.lower().count)[::-1]
    Path("de.vec").write_text(
        "".join(f"{w} {n} 1\n" for n, w in enumerate(words)), encoding="utf-8"
    )
    write_rows("rows.jsonl", made_up_rows(60))
    run("train", "--name=de", "--language=de", "--vectors=de.vec", "--output=de.hld", "rows.jsonl")
    results = score_texts([GERMAN, CHINESE, ESSAY], "--model=en-fast,zh-fast,de.hld")
    assert [result["language"] for result in results] == ["de", "zh", "en"]

    run("train", "--language=zh", "--levels=word", "--output=a,b.hld", "rows.jsonl")
    assert run_json("info", "a,b.hld")[0]["language"] == "zh"
    Path("a,b.hld").rename("word.hld")
    assert "different levels" in run("info", "en-fast,word.hld", status=2).err
    assert "both for the language en" in run("info", "en-fast,en-fast", status=2).err


@pytest.mark.parametrize("name", OTHERS)
def test_other_languages_and_traditional_characters_are_declined(name):
    (result,) = score_texts([OTHERS[name]])
    assert (result["verdict"], result["language"]) == ("cannot-assess", None)
    assert "language" in result["reason"]


def test_english_terms_are_no_obstacle_and_chinese_terms_are_none_either():
    terms = CHINESE.replace("阅读", "deep reading（DR）").replace("手机", "iPhone 15")
    results = score_texts([terms, ESSAY.replace(" the ", " the 阅读 ", 5)])
    assert [(r["language"], r["reason"]) for r in results] == [("zh", None), ("en", None)]


def test_prose_after_the_heading_of_references_is_scored():
    wrapped = "\n".join(re.findall(".{1,35}", CHINESE)) + "\n2024年5月"
    texts = [f"目录\n参考文献\n致谢\n{wrapped}", f"参考文献\n[1] 某书[M]. 2020.\n致谢\n{wrapped}"]
    assert [result["verdict"] for result in score_texts(texts)] == ["machine"] * 2


def test_code_and_half_english_texts_get_no_verdict():
    sentences = re.findall("[^。\n]+。", CHINESE)
    code = "".join(
        f"# {line}\ndef f{n}(x):\n    return g(x, 0)\n" for n, line in enumerate(sentences)
    )
    results = score_texts([code, ESSAY + CHINESE, OTHERS["japanese"][:60]])
    assert [result["verdict"] for result in results] == ["cannot-assess"] * 3
    assert "not prose" in results[2]["reason"]


def test_a_short_text_is_measured_in_characters():
    assert "of the 80 characters" in score_texts([CHINESE[:70]])[0]["reason"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", ""),
        lambda text: " ".join(text),
        lambda text: text.replace("。", "。\r\n\u3000\u3000"),
        lambda text: "\n".join(re.findall(".{1,17}", text)),
        lambda text: unicodedata.normalize("NFKC", text).replace("。", "."),
        lambda text: text.replace("首先", "1. **首先**").replace("其次", "（二）其次"),
        lambda text: text.replace("首先", "一、首先").replace("总而", "## 总而"),
        lambda text: text.replace("好书", "[好书](notes/a.md)[^1]").replace("\n\n", "\n---\n"),
        lambda text: (
            text + "\n五、【参 考 文 献】\n[1] 某作者. 论\n阅读[J]. 某学报,\n2020(3): 45.\n"
        ),
        lambda text: text + "\n参考文献\n[1] 某作者. 论阅读[J]. 某学报, 2020, 12(3): 45-50.\n",
    ],
)
def test_layout_and_the_width_of_marks_carry_no_evidence(change):
    before, after = score_texts([CHINESE, change(CHINESE)])
    assert after["levels"] == before["levels"]


def test_lines_may_end_in_a_lone_carriage_return():
    items = "\n".join(f"{number}、{line}" for number, line in enumerate(CHINESE.split(), 1))
    usual, lone = score_texts([items, items.replace("\n", "\r")])
    assert lone["score"] == usual["score"]


def test_a_file_in_a_national_encoding_scores_the_same():
    Path("a.txt").write_bytes(CHINESE.encode("gb18030"))
    assert without_id(detect("--encoding=gb18030", "a.txt")) == without_id(detect(stdin=CHINESE))


def test_an_essay_in_a_forms_cell_or_a_sheets_column_is_found():
    cells = "".join(f"<w:tc>{word_paragraph(text)}</w:tc>" for text in ("作文", ONE_LINE))
    Path("form.docx").write_bytes(docx(f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"))
    Path("class.csv").write_text(f"学号,作文\n1,{ONE_LINE}\n2,{PLAIN}\n", encoding="utf-8")
    verdicts = [result["verdict"] for result in detect("form.docx", "class.csv")]
    assert verdicts == ["machine", "machine", "no-evidence"]


def test_latin_words_numbers_and_addresses_are_whole_tokens():
    text = "用GPT4算出3.14，见https://a.org/b。好吗……"
    assert tokens(text) == [
        "用",
        "GPT4",
        "算",
        "出",
        "3.14",
        "，",
        "见",
        "https://a.org/b",
        "。",
        "好",
        "吗",
        "…",
    ]


def test_a_quote_goes_with_the_sentence_that_it_belongs_to():
    lines = run("annotate", stdin="他走了。“你好。”她说。").out.partition("\n")[2]
    sentences = [re.findall(r"^\d+\t(\S+)", part, re.MULTILINE) for part in lines.split("\n\n")]
    assert ["".join(part) for part in sentences if part] == ["他走了.", '"你好."', "她说."]


def test_the_tagger_finds_words_among_the_characters():
    rows = [line.split("\t") for line in run("annotate", stdin=CHINESE).out.splitlines()]
    words = "".join(("" if r[7] == "goeswith" else " ") + r[1] for r in rows if len(r) > 1).split()
    assert {"社会", "我们", "能力", "重要", "的"} <= set(words)


def test_the_terminal_wraps_by_columns():
    shown = re.sub(
        r"\x1b\[[\d;]*m", "", run("detect", "--explain", "--colour=always", stdin=CHINESE).out
    )
    widths = [
        sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)
        for line in shown.split("\n")
    ]
    assert 76 <= max(widths) <= 80
    assert "".join(CHINESE.split()) in "".join(shown.split())


@needs_data
def test_a_models_passage_is_found_among_a_persons():
    rows = read_corpus(DATA / "chinese" / "train" / "cred-essay.jsonl.zst")
    own = [row["text"] for row in rows if row["label"] == "human"][:3]
    text = own[0] + own[1] + CHINESE + own[2]
    (result,) = score_texts([text])
    (span,) = result["spans"]
    start = text.index(CHINESE)
    assert result["verdict"] == "mixed"
    assert min(span["end"], start + len(CHINESE)) - max(span["start"], start) > len(CHINESE) / 2


def in_characters(rows):
    """The made-up language, with two characters for each of its words."""
    alphabet = sorted(set(re.findall(r"\w", CHINESE)))

    def spell(found):
        number = sum(map(ord, found[0].lower())) * len(found[0])
        return alphabet[number % len(alphabet)] + alphabet[number // 7 % len(alphabet)]

    return [row | {"text": re.sub(r"\w+", spell, row["text"])} for row in rows]


def ranks_rightly(model, rows):
    scores = [
        result["score"] for result in score_texts((r["text"] for r in rows), f"--model={model}")
    ]
    return sum(scores[::2]) < sum(scores[1::2])


def test_a_tagger_is_trained_from_a_treebank_of_words():
    words = [
        ("我们", "PN", "nsubj"),
        ("喜欢", "VV", "ROOT"),
        ("书", "NN", "dobj"),
        ("。", "PU", "punct"),
    ]
    lines = (
        f"{n}\t{w}\t_\t_\t{tag}\t_\t0\t{dep}\t_\t_\n" for n, (w, tag, dep) in enumerate(words, 1)
    )
    Path("bank.conllu").write_text(("".join(lines) + "\n") * 50, encoding="utf-8")
    write_rows("rows.jsonl", in_characters(made_up_rows(60)))
    run("train", "--language=zh", "--tagger=bank.conllu", "--output=m.hld", "rows.jsonl")
    found = run("annotate", "--model=m.hld", stdin="我们喜欢书。").out
    assert re.findall(r"\t_\t_\t(\w+)\t_\t_\t(\w+)\t", found) == [
        ("PN", "nsubj"),
        ("PN", "goeswith"),
        ("VV", "ROOT"),
        ("VV", "goeswith"),
        ("NN", "dobj"),
        ("PU", "punct"),
    ]


@pytest.mark.parametrize(
    "method",
    [
        ["--method=hld", "--trials=2"],
        ["--method=mhfd", "--levels=syntactic", "--head-learning-rate=0.01"],
    ],
)
def test_the_published_methods_take_their_syntax_from_the_tagger(method):
    tiny_encoder.write("encoder")
    write_rows("rows.jsonl", in_characters(made_up_rows(80, lean=1)))
    parts = ["--language=zh", "--tagger=zh-fast", "--encoder=encoder"]
    run("train", *method, *parts, "--output=m.hld", "rows.jsonl")
    assert ranks_rightly("m.hld", in_characters(made_up_rows(20, seed=1, lean=1)))
    assert "tagger-sequences" in run_json("info", "m.hld")[0]["annotators"]
    refused = run("train", *method, *parts, "--syntax=a", "--output=n.hld", "rows.jsonl", status=2)
    assert "give one" in refused.err


def test_parts_of_different_scripts_are_refused():
    write_rows("rows.jsonl", made_up_rows(60))
    calls = {"--tagger=zh-fast": "different scripts", "--language=fr": "needs --vectors"}
    for option, words in calls.items():
        assert words in run("train", option, "--output=m.hld", "rows.jsonl", status=2).err

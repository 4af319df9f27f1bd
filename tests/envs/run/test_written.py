"""A rendition is the same for the same content, and differs for any other."""

import gzip
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from bisect_core.model.written_files import FileKind, is_sampled
from bisect_core.telling.notes.rendition_notes import DAMAGED_FILE
from envs.run import written
from tests.support.file_samples import described, npy, png, workbook


def test_a_table_reads_row_by_row_whatever_its_quotes_and_line_ends(tmp_path):
    plain = described(tmp_path, "t.csv", "a,b\n1,x y\n")
    assert plain.rendition == "columns a, b\nrows 1\nrow 1: a=1, b=x y"
    assert described(tmp_path, "t.csv", '"a","b"\r\n1,"x y"\r\n').rendition == plain.rendition
    assert described(tmp_path, "t.csv.gz", gzip.compress(b"a,b\n1,x y\n")).rendition == plain.rendition


def test_a_workbook_reads_as_a_table(tmp_path):
    book = described(tmp_path, "t.xlsx", workbook("2.0"))
    assert book.rendition == "Sums: columns a, b\nSums: rows 1\nSums: row 1: a=, b=2"


def test_json_has_no_key_order(tmp_path):
    file = described(tmp_path, "r.json", '{"b": [1, {"c.d": null}], "a": "x"}')
    assert file.rendition == 'a: "x"\nb[0]: 1\nb[1]["c.d"]: null'
    assert described(tmp_path, "r.jsonl", '{"a": 1}\n{"a": 2}\n').rendition == "[0].a: 1\n[1].a: 2"


def test_a_picture_is_its_pixels(tmp_path):
    picture = Image.new("RGB", (64, 32), "white")
    picture.putpixel((3, 4), (255, 0, 0))
    stamp = PngImagePlugin.PngInfo()
    stamp.add_text("Software", "1.2")
    file = described(tmp_path, "p.png", png(picture))
    assert file.rendition.startswith("size 64×32\nframes 1\ncolours 2\n")
    assert described(tmp_path, "p.png", png(picture.quantize(), pnginfo=stamp)).rendition == file.rendition
    picture.putpixel((3, 4), (255, 0, 1))
    assert described(tmp_path, "p.png", png(picture)).rendition != file.rendition


def test_an_svg_loses_its_date_and_random_ids(tmp_path):
    svg = '<svg><metadata>{0}</metadata><clipPath id="p{0}"/><g clip-path="url(#p{0})"/></svg>'
    assert len({described(tmp_path, "p.svg", svg.format(stamp)).rendition for stamp in ("1a", "2b")}) == 1


def test_an_array_is_the_same_in_any_memory_layout(tmp_path):
    array = np.arange(4.0).reshape(2, 2)
    file = described(tmp_path, "a.npy", npy(array))
    assert file.rendition.startswith("shape 2×2\ndtype float64\n[0, 0] = 0.0\n[0, 1] = 1.0")
    assert (
        described(tmp_path, "a.npy", npy(np.asfortranarray(array.astype(">f8")))).rendition == file.rendition
    )


def test_safetensors_of_half_precision(tmp_path):
    header = json.dumps({"w": {"dtype": "BF16", "shape": [1], "data_offsets": [0, 2]}}).encode()
    data = len(header).to_bytes(8, "little") + header + b"\xc0\x3f"
    assert described(tmp_path, "m.safetensors", data).rendition.endswith("w[0] = 1.5")


def test_a_pickle_is_never_read(tmp_path):
    assert described(tmp_path, "a.npy", npy(np.array([{}]))).kind is FileKind.OTHER


LARGE = {
    "t.csv": lambda values: "n,x\n" + "".join(f"{place},{value}\n" for place, value in enumerate(values)),
    "w.csv": lambda values: "x\n" + "".join(f"word{value}\n" for value in values),
    "r.json": lambda values: json.dumps([{"x": value} for value in values]),
    "k.json": lambda values: json.dumps({f"key{place}": value for place, value in enumerate(values)}),
    "n.txt": lambda values: "\n".join(map(str, values)),
    "a.npy": lambda values: npy(np.array(values)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LARGE)
def test_a_large_file_is_bounded_and_still_shows_one_change(tmp_path, name):
    values = [place / 4 for place in range(20_000)]
    changed = [*values[:10_001], 7.0, *values[10_002:]]
    swapped = [*values[:10_001], values[10_002], values[10_001], *values[10_003:]]
    first, *others = (
        described(tmp_path, name, LARGE[name](one)).rendition for one in (values, changed, swapped)
    )
    assert len(first) <= 60_000
    for other in others:
        assert len(set(other.splitlines()) - set(first.splitlines())) in (1, 2)


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("train.log", "x", FileKind.LOG),
        ("logs/a.txt", "x", FileKind.LOG),
        ("notes.txt", "2024-01-02 03:04:05 start\n[12:00:01] end\n", FileKind.LOG),
        ("catalog.txt", "x", FileKind.TEXT),
        ("log_returns.csv", "2024-01-02 03:04:05,1\n", FileKind.TABLE),
        ("features.bin", "1 2 3", FileKind.OTHER),
    ],
)
def test_kinds(tmp_path, name, text, kind):
    assert described(tmp_path, name, text).kind is kind


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.npy", npy(np.ones(99))),
        ("p.png", png(Image.effect_noise((50, 50), 9))),
        ("r.json", b'{"a": [1, 2]}'),
    ],
    ids=["array", "picture", "json"],
)
def test_half_a_file_says_so(tmp_path, name, data):
    assert described(tmp_path, name, data[: len(data) // 2]).rendition == DAMAGED_FILE


@pytest.mark.parametrize("name", ["t.csv", "run.log", "features.bin"])
def test_credentials_are_taken_out_of_text(tmp_path, name):
    file = described(tmp_path, name, "a\nhunter2hunter2\n", secrets=["hunter2hunter2"])
    assert file.content == b"a\nREDACTED-SECRET\n"
    assert "hunter2" not in file.rendition


def test_what_cannot_be_cleaned_is_not_kept(tmp_path):
    secrets = ["hunter2hunter2"]
    assert described(tmp_path, "m.pkl", b"\x80\x04\0hunter2hunter2", secrets=secrets).content is None
    assert described(tmp_path, "~/.config/tool.json", '{"login": "unknown"}').content is None
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", npy(np.array(secrets)))
    file = described(tmp_path, "a.npz", data.getvalue(), secrets=secrets)
    assert file.content is None
    assert "hunter2" not in file.rendition


def test_the_work_is_bounded_and_results_come_first(tmp_path):
    huge = tmp_path / "huge"
    with huge.open("wb") as stream:
        stream.truncate(10 * 2**30)
    small = tmp_path / "small"
    small.write_text("a\n1\n")
    files = [(f"cache/{number}.bin", small) for number in range(5000)]
    found = written.describe([*files, ("z.csv", small), ("huge.npy", huge), ("gone.csv", tmp_path / "gone")])
    assert len(found) < written.MOST_FILES
    assert [(file.path, file.kind) for file in found[:2]] == [("huge.npy", "other"), ("z.csv", "table")]
    assert is_sampled(found[0].digest)

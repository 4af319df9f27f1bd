"""Where a script's other packages are read from."""

from testbed.index import wheel
from tests.support.widget import BAD, GOOD, SCRIPT


def test_needs_come_from_a_file_as_powershell_saves_it_and_from_the_header(index, firstbad, folder):
    for name in ("gear", "bolt", "nut"):
        index.publish(name, "1.0", days_ago=300)
    index.history(GOOD, BAD)
    name, data = wheel("local", "1.0", "")
    (folder / name).write_bytes(data)
    (folder / "more.txt").write_text(f"nut\n./{name}")
    text = "# mine\r\nWidget==1.1\r\ngear==1.0 \\\r\n  --hash=sha256:00  # why\r\n-r more.txt\r\n"
    (folder / "needs.txt").write_bytes(text.encode("utf-16"))
    script = (
        '# /// script\n# dependencies = ["bolt", "widget>=1.1"]\n# ///\nimport gear, bolt, nut, local\n'
        + SCRIPT
    )
    assert firstbad.hunt("-r", "needs.txt", script=script)["first_bad"] == "1.1"

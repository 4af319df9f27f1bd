"""From the first bad release on to the nightly and the commit."""

from testbed.index import Index
from tests.support.widget import BAD, GOOD


def test_from_releases_to_the_commit(index, firstbad, repo):
    index.history(GOOD, BAD)
    old = repo.commit(GOOD, tag="widget-1.0")
    culprit = repo.commit(BAD)
    new = repo.commit(tag="oddly-named")
    assert firstbad.hunt()["commit"] is None
    result = firstbad.json("resume", "last", "--repo", repo.path)
    assert (result["first_bad"], result["commit"]) == ("1.1", None)
    assert "no tag for 1.1" in result["message"]
    result = firstbad.json("resume", "last", "--bad-commit", "oddly-named", "--no-build")
    assert (result["commit_range"], result["commit"]) == ([old, new], None)
    result = firstbad.hunt("--repo", repo.path, "--bad-commit", "oddly-named")
    assert (result["first_bad"], result["commit"]["sha"]) == ("1.1", culprit)


def test_a_change_on_the_older_branch_is_said_to_be_there(index, firstbad, repo):
    index.history(GOOD, BAD)
    repo.commit(BAD)
    repo.git("checkout", "-b", "maintenance")
    fix = repo.commit(GOOD, "Mend it here alone")
    repo.commit(tag="v1.0")
    repo.git("checkout", "main")
    repo.commit(tag="v1.1")
    result = firstbad.hunt("--repo", repo.path)
    assert (result["first_bad"], result["commit"]) == ("1.1", None)
    assert "on the older branch" in result["message"]
    assert fix[:12] in result["message"]


def test_nightlies_narrow_the_commits_and_companions_keep_in_step(index, firstbad, repo):
    """In the shape of PyTorch's: no dates, a variant, and a generated commit that names the real one."""
    nightly = Index()
    nightly.html = True
    index.history(GOOD, BAD)
    index.publish("sidekick", "0.9", days_ago=300)
    repo.commit(GOOD, tag="v1.0")
    shas = [repo.commit(GOOD if day < 5 else BAD) for day in range(8)]
    repo.commit(tag="v1.1")
    repo.git("checkout", "-b", "nightly")
    for day in (1, 3, 5, 7):
        generated = repo.commit(subject=f"2024-11-0{day} nightly release ({shas[day]})")
        version = f"1.1.dev2024110{day}+cpu"
        nightly.publish("widget", version, f"built_from = {generated!r}\n{GOOD if day < 5 else BAD}")
        nightly.publish("sidekick", f"1.0.dev2024110{day}", requires=[f"widget=={version.partition('+')[0]}"])
    (firstbad.home / "projects").mkdir(parents=True)
    (firstbad.home / "projects/widget.toml").write_text(
        f'nightly_index = "{nightly.url}"\ncommit = "import widget; print(widget.built_from)"\ncompanions = ["sidekick>=0.dev0"]'
    )
    try:
        result = firstbad.hunt("--repo", repo.path, "--with", "sidekick")
    finally:
        nightly.close()
    assert result["nightlies"] == ["1.1.dev20241103+cpu", "1.1.dev20241105+cpu"]
    assert (result["commit_range"], result["commit"]["sha"]) == ([shas[3], shas[5]], shas[5])
    (built,) = firstbad.json("show", "last", "1.1.dev20241105+cpu")["environments"]
    assert built["packages"]["sidekick"] == "1.0.dev20241105"


def test_builds_named_after_their_commit_go_by_date(index, firstbad):
    for age, (local, code) in enumerate([("c", BAD), ("f", BAD), ("a", GOOD), ("d", GOOD)]):
        index.publish("widget", f"3.0+git{local * 8}", code, days_ago=20 + age)
    result = firstbad.run("--package", "widget", "--good", "3.0+gitdddddddd", "--bad", "3.0+gitcccccccc")
    assert (result["last_good"], result["first_bad"]) == ("3.0+gitaaaaaaaa", "3.0+gitffffffff")

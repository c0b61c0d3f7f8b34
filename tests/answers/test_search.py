from oracle_tui.answers.search import Search
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.repos import make_repo
from tests.support.stored_jobs import answered_job, queued_job


def test_words_phrases_and_ids_as_the_user_types_and_deletes(repo):
    race = answered_job(repo, "The token refresh runs twice.\n", "Why does login race?")
    size = answered_job(repo, "Die GRÖSSE [x*] ist falsch; refresh the token.\n", "Size?")
    waiting = queued_job(repo, "And the rollback?")
    search, jobs = Search(JobStore()), [race, size, waiting]
    for query, expected in [
        ("", jobs),
        ("r", jobs),
        ("ro", [waiting]),
        ("rox", []),
        ("re", [race, size]),
        ("TWICE login", [race]),
        ('"token refresh', [race]),
        ("token refresh", [race, size]),
        ("größe", [size]),
        ("[x*]", [size]),
        (waiting.short_id, [waiting]),
    ]:
        assert list(search.matching(jobs, query)) == expected, query
    JobStore().folder(waiting.id).response.write_text("Use rox.")
    answered = waiting.changed(source="json")
    assert list(search.matching([waiting], "nothing")) == []
    assert list(search.matching([answered], "rox")) == [answered]


def test_the_command(repo, tmp_path):
    ours = answered_job(repo, "# Findings\n" + "x " * 200 + "a \x1b[31mdeadlock here\n")
    other = answered_job(make_repo(tmp_path / "other", {"a": ""}), "No deadlock.\n")
    (found,) = cli_json("search", "DEADLOCK")
    assert found["id"] == ours.id and found["excerpt"].endswith("x a deadlock here")
    listed = cli("search", "deadlock", "--all").stdout
    assert listed.index(other.short_id) < listed.index(ours.short_id)
    assert cli_json("search", "livelock") == []

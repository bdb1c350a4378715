"""No claim and no reference to one is passed over in silence, by the command or by pytest."""

import pytest

COMMANDS = pytest.mark.parametrize("module", ["verify", "pytest"])


def claim(id, arguments="", holds=True):
    return f"from verify import check, leave_open\ncheck({id!r}, {arguments})(lambda: {holds})\n"


@pytest.mark.parametrize(
    ("module", "totals"), [("verify", "2 claims: 1 tested, 1 refuted"), ("pytest", "1 failed, 1 passed")]
)
def test_links_are_followed_once(project, module, totals):
    project.write("claims/true.py", claim("true"))
    project.write("common/false.py", claim("false", holds=False))
    links = {
        "claims/linked": "../common",
        "claims/again": "../common",
        "claims/twin.py": "true.py",
        "claims/loop": ".",
        "common/back": "../claims",
        "claims/.#true.py": "the lock of an editor",
    }
    for name, target in links.items():
        (project.folder / name).symlink_to(target)
    run = project.python("-m", module, "claims")
    assert run.returncode == 1, run.stdout + run.stderr
    assert totals in run.stdout


@COMMANDS
@pytest.mark.parametrize("target", ["moved.py", "lost.py"])
def test_a_dangling_link_is_bad_input(project, module, target):
    project.write("claims/true.py", claim("true"))
    (project.folder / "claims/lost.py").symlink_to(target)
    run = project.python("-m", module, "claims")
    assert run.returncode == 2
    assert f"lost.py is a link to {target}, which does not exist" in run.stdout + run.stderr
    assert project.python("-m", module, "claims/true.py").returncode == 0


@COMMANDS
def test_a_misspelt_use_is_bad_input(project, module):
    project.write("lemmas.py", claim("tangent-bound"))
    project.write("theorem.py", claim("theorem", "uses='tangent-bonud'"))
    run = project.python("-m", module, "theorem.py")
    assert run.returncode == 2
    assert "theorem uses 'tangent-bonud'" in run.stdout + run.stderr
    assert "did you mean tangent-bound?" in run.stdout + run.stderr


@COMMANDS
def test_uses_may_name_what_is_not_run(project, module):
    uses = ["own", "sibling", "covered", "open", "cousin", "listed", "optional", "bregman-identity"]
    project.write("pyproject.toml", "[tool.verify]\npaths = ['more']")
    project.write("claims/a/main.py", claim("theorem", f"uses={uses}") + claim("own", holds=False))
    project.write("claims/a/optional.py", "import not_installed\n" + claim("optional"))
    project.write(
        "claims/a/sibling.py",
        claim("sibling", "covers='covered'", False) + "leave_open('open', statement='s', reason='r')",
    )
    project.write("claims/b/cousin.py", claim("cousin", holds=False))
    project.write("more/listed.py", claim("listed", holds=False))
    run = project.python("-m", module, "claims/a/main.py", "-k", "theorem")
    assert run.returncode == 0, run.stdout + run.stderr

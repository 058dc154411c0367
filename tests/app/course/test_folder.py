"""A course of one's own: its files as editors save them, its mistakes, its losses and its decks."""

import re
from pathlib import Path

import pytest

import calib_core as cc
from calib_core.app.course import folder, prose
from calib_core.app.course.deck_files import as_slide
from calib_core.app.course.front import read_front
from calib_core.app.navigation.course_check import check_course
from calib_core.app.navigation.sitemap import address_of, slide_of
from calib_core.app.views.bound import Bound
from calib_core.app.views.classes import Classes
from calib_core.app.views.costs import Costs
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.slides import slide_content
from calib_core.app.views.training import Training
from calib_core.cli import main

DOCS = Path(__file__).parents[3] / "docs"
RISK, DECK, EXERCISES, FRONT = "lessons/2-risk.md", "decks/lecture.toml", "exercises.toml", "course.toml"


def edit(path, old, new):
    """Returns the number of the line that was changed."""
    text = path.read_text("utf-8")
    path.write_text(text.replace(old, new, 1), "utf-8")
    return text[: text.index(old)].count("\n") + 1


def add(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def everything():
    return Lessons().course, Exercises().course, Decks().course


def test_a_new_course_is_the_built_in_one_and_is_sound(tmp_path, capsys):
    built_in, mine = everything(), str(tmp_path / "my course")
    assert [main(["course", command, mine]) for command in ("check", "new", "check", "new")] == [2, 0, 0, 2]
    assert "No mistakes in 13 lessons, 16 exercises, 4 decks, 58 slides" in capsys.readouterr().out
    with folder.using(Path(mine)):
        assert everything() == built_in and not Decks().shows_notes
        assert read_front().items[0].id != "calib"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"), ("utf-16-be", "\n")]
)
def test_files_as_editors_save_them(course, encoding, newline):
    clean = everything()
    for path in [*course.rglob("*.md"), *course.rglob("*.toml")]:
        path.write_text(path.read_text("utf-8").rstrip("\n"), encoding, newline=newline)
        for stray in ("._{}", "{}~", "{}.bak", "#{}#", "_{}"):
            path.with_name(stray.format(path.name)).write_bytes(b"\0\x05")
    assert everything() == clean and check_course().mistakes == []


def test_a_western_european_file(course):
    (course / FRONT).write_text('title = "Pertes et régularité: “un cours”"', "cp1252")
    assert folder.read(FRONT, lambda _, text: folder.Contents((text,))).items[0].endswith('régularité: “un cours”"')


@pytest.mark.parametrize("kind", [Explorer, Costs, Lessons, Exercises, Decks])
def test_writing_a_link_reads_no_file(kind, monkeypatch):
    view = kind(lecture=True)
    monkeypatch.setattr(folder, "read_bytes", lambda name, _: pytest.fail(f"{name} was read"))
    assert view.to_query() == {"lecture": "1"}


def test_an_edit_reaches_the_cached_picture(course):
    before = Panel(Lessons(lesson="risk")).picture()
    edit(course / RISK, "loss=hinge", "loss=exponential")
    assert Panel(Lessons(lesson="risk")).picture() != before


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (RISK, "+++\ntitle", "title", "two lines of +++"),
        (RISK, 'charts = ["risk"]', "charts = risk", "not valid TOML"),
        (RISK, 'charts = ["risk"]', "charts = [“risk”]", "straight quotes"),
        (RISK, 'charts = ["risk"]', 'charts = "risk"', "charts must be a list"),
        (RISK, 'charts = ["risk"]', "charts = []", "at least one chart"),
        (RISK, 'charts = ["risk"]', 'charts = ["law"]', "law is not a chart here. Choose from loss, risk"),
        (RISK, '"eta"]', '"sigma"]', "sigma is not a slider"),
        (RISK, "title =", "tilte =", "tilte is not a key"),
        (RISK, 'question = "', 'question = "$\\psi$? ', "single quotes"),
        (RISK, 'question = "', "question = 'Is $\\varphi'(0) < 0$?' # ", "apostrophe"),
        (RISK, "right = true", 'right = "yes"', "true or false"),
        (RISK, "eta=0.75", "eta=75", "value for eta"),
        (RISK, "eta=0.75", "etta=0.75", "does not know: etta"),
        (RISK, "loss=hinge", "loss=1-a", "link was left out"),
        (RISK, '"/?', '"/reference?', "must lead to"),
        (DECK, "loss=squared&eta=0.9", "loss=sqared", "Did you mean squared"),
        (DECK, "/costs?lecture=1&slide=3", "/costs?lecture=1&slide=30", "no slide 30"),
        (DECK, "/costs?lecture=1&slide=3", "/training?tab=real&data=own", "uploaded file"),
        (DECK, 'notes = "Take a vote', 'note = "Take a vote', "note is not a key"),
        (DECK, "headline = false", 'headline = "no"', "true or false"),
        (EXERCISES, 'loss = "hinge"', 'loss = "max(0,"', "never closed"),
        (EXERCISES, 'quantity = "gap"', 'quantity = "H"', "H is not a quantity"),
        (EXERCISES, "sigma = 2.0", 'sigma = "two"', "must be a number"),
        (EXERCISES, "sigma = 2.0", "sigma = -2", "at least 0"),
        (EXERCISES, 'answer = "1/(2k(2k - 1))"', 'answer = "1/(2k)"', "another sum"),
    ],
)
def test_a_mistake_has_its_file_line_and_cause_and_spoils_nothing_else(course, file, old, new, cause):
    def count():
        return len(Lessons().steps) + len(Exercises().by_id) + len(Decks().steps)

    before, line = count(), edit(course / file, old, new)
    (mistake,) = (each for part in everything() for each in part.mistakes)
    assert mistake[:2] == (file, line) and cause in mistake.cause
    assert count() == before - 1


def test_the_check_names_every_mistake_at_once(course, capsys):
    lines = [
        (FRONT, edit(course / FRONT, "# \"bent hinge\" = 'max(0, 1 - a)^1.5'", "slope = '1 - a'"), "unbounded"),
        (DECK, edit(course / DECK, "(/lessons)", "(/lessons?lesson=gone)"), "no lesson called gone"),
        (EXERCISES, edit(course / EXERCISES, "2*min(eta", "min(eta"), "hinge-risk is not marked right"),
        (EXERCISES, edit(course / EXERCISES, "sqrt(1 - eps^2)", "sqrt(1 - eps^2"), "cannot be read"),
        ("lessons/1-why.md", edit(course / "lessons/1-why.md", "So we min", "![x](gone.png) So we min"), "no such"),
        (RISK, edit(course / RISK, '["risk"]', '["law"]'), "not a chart"),
        (RISK, edit(course / RISK, '"eta"]', '"x"]'), "not a slider"),
    ]
    assert main(["course", "check", str(course)]) == 2
    heading, *named = capsys.readouterr().err.splitlines()
    assert heading == "calib: The course has 7 mistakes."
    for (file, line, cause), said in zip(lines, named, strict=True):
        assert said.startswith(f"{file}, line {line}: ") and cause in said


def test_a_missing_key_and_an_unfinished_text_have_lines(course):
    line = edit(course / DECK, 'title = "Noise"\n', "")
    assert str(Decks().course.mistakes[0]) == f"{DECK}, line {line - 1}: The key title is missing."
    (course / DECK).write_text("title = 'A'\n\nabout = '''Never\nclosed\n")
    assert Decks().course.mistakes[0].line == 3


def test_files_that_would_be_passed_over_are_named(course):
    text = (course / RISK).read_text("utf-8")
    for name in ("11-stray.md", "lessons/12-notepad.md.txt", "lessons/13-risk.md", "Exercises.txt", "decks/A b.toml"):
        (course / name).write_text(text, "utf-8")
    causes = ["not read", "not read", "name must look like", "name must look like", "already has the id"]
    for mistake, cause in zip(check_course().mistakes, causes, strict=True):
        assert cause in mistake.cause


def test_nothing_outside_the_folder_is_read(course):
    (course.parent / "secret.png").write_bytes(b"secret")
    (course / RISK).rename(course.parent / "secret.md")
    (course / RISK).symlink_to(course.parent / "secret.md")
    (course / "linked.png").symlink_to(course.parent / "secret.png")
    (course / "lessons/own.png").write_bytes(b"own")
    assert "outside the course's folder" in Lessons().course.mistakes[0].cause
    for address in ("../secret.png", "%2E%2E/secret.png", "linked.png", f"{course.parent}/secret.png"):
        assert prose.as_html(f"![]({address})", inline=True) == '<img alt="">'
        assert prose.for_the_app(f"![]({address})") == "![](#)"
    assert prose.for_the_app("![](own.png)") == "![](data:image/png;base64,b3du)"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JAVA&#83;CRIPT:x) <javascript:x> [c][r]\n\n[r]: vbscript:x",
        '[a](data:text/html,x) [b](/"onmouseover="x) ![c"onerror="x](file:///x.png)',
        '$</span><script>x</script>$ $$</div><script>x</script>$$\n\n$$\n<script>\n$$ (a"onclick=x)',
        '```"><script>\nx\n```',
    ],
)
def test_a_courses_text_stays_text(text):
    for tag, attributes in re.findall(r"<(\w+)([^>]*)>", prose.as_html(text)):
        assert tag in ("p", "a", "img", "span", "div", "pre", "code")
        assert re.fullmatch(r'( (class|alt)="[^"]*")*', attributes)


def test_named_losses_stand_for_their_formulas(course):
    add(course / FRONT, "\"Soft ramp\" = 'phi(a; k=2) = 1/(1 + 2 exp(k*a))'\nsvm = 'exp(-a)'\n")
    formula = "phi(a; k=2) = 1/(1 + 2 exp(k*a))"
    view, notes = Explorer.from_link({"loss": "soft ramp"})
    assert (view.loss, view.chosen.short_name, dict(view.chosen.params), notes) == (formula, "Soft ramp", {"k": 2}, [])
    assert Explorer(loss="sigmoid", params=(("k", 5.0),)).acted("pick", "Soft ramp") == view
    assert Costs().acted("add to losses", "Soft ramp").compared[-1].short_name == "Soft ramp"
    assert "taken by the catalogue, for hinge" in check_course().mistakes[0].cause
    edit(course / RISK, "loss=hinge", "loss=Soft+ramp")
    assert Lessons(lesson="risk").inner.loss == formula
    edit(course / FRONT, "k=2) = 1/", "k=3) = 1/")
    assert Lessons(lesson="risk").inner.chosen.params["k"] == 3
    with folder.using(folder.BUILT_IN):
        assert Explorer.from_link(view.to_query())[0].chosen == view.chosen


@pytest.mark.parametrize(
    ("table", "right", "asked"),
    [
        ('loss = "max(0, 1-a)^2"\nquantity = "psi"', "eps^2", r"Find $\psi(\varepsilon)$"),
        ('loss = "truncated hinge"\nparams = { c = 1.2 }\nquantity = "optimal_risk"', "c*min(p, 1-p)", "$c = 1.2$"),
        ('loss = "hinge"\ngamma = 0.3\nweighted = true\nquantity = "psi"', "eps", r"$\gamma = 0.3$. Weight"),
        ('loss = "(y - p)^2"\nquantity = "inverse_link"', "sigmoid(t)", "the score $t$ is best"),
        ('loss = "2*log(1 + exp(-a))"\nquantity = "series"', "1/(k(2k - 1))", "$c_k$"),
    ],
)
def test_an_exercise_on_any_loss(course, table, right, asked):
    (course / EXERCISES).write_text(f'[mine]\n{table}\nanswer = "{right}"')
    exercise = Exercises().current
    assert asked in exercise.question and exercise.solution.startswith("$$")
    assert Exercises(answer=right).is_right and not Exercises(answer=f"1.01*({right})").is_right
    assert Panel(Exercises()).scene().charts and Exercises().to_query() == {}


def test_a_link_that_has_no_inverse_is_not_asked_for(course):
    (course / EXERCISES).write_text('[mine]\nloss = "hinge"\nquantity = "inverse_link"\nanswer = "t"')
    assert "line 3: η cannot be recovered" in str(Exercises().course.mistakes[0])


def test_a_slide_can_be_copied_from_any_page(course):
    views = [
        Explorer(loss="2 exp(-a) + 1[a < 0]", eta=0.3),
        Probabilities(tab="link"),
        Costs(sigma=2),
        Bound(tab="proof"),
        Classes(p1=0.9, p2=0.05),
        Training(n=50),
        Lessons(lesson="gap").moved({"s.gap.eta": 0.6}),
        Exercises(exercise="logistic-series"),
    ]
    (course / DECK).write_text("".join(as_slide('Say "ψ" \\ 😀', address_of(view)) for view in views), "utf-8")
    deck = Decks()
    assert deck.course.mistakes == () and deck.current.title == 'Say "ψ" \\ 😀'
    for slide, view in zip(deck.slides(), views, strict=True):
        assert slide.panel.scene().charts.keys() == Panel(view).scene().charts.keys()
        assert slide.panel.scene().headline == Panel(view).scene().headline
        assert [each.value for each in slide.panel.sliders] == [each.value for each in Panel(view).plain().sliders]
    assert deck.slides()[-1].question == views[-1].current.question


def test_a_copied_slide_carries_nothing_that_a_student_typed():
    assert slide_of(Exercises(answer="2*min(eta, 1 - eta)", hints=1, solution=True)) == slide_of(Exercises())


def test_each_slide_keeps_its_moves_and_is_the_same_before_it_is_turned_to():
    view = Decks(deck="lecture", lecture=True, slide=2).acted("s.2.eta", "0.3")
    assert Decks.from_link(view.to_query()) == (view, [])
    assert [view.acted("slide", slide).inner.eta for slide in "23"] == [0.3, 0.9]
    for page in (view, Explorer(lecture=True, slide=2), Lessons(lecture=True, slide=2)):
        ahead, there = slide_content(page, 3), slide_content(page.acted("slide", "3"), 3)
        assert (ahead[0].base, ahead[0].picture(), ahead[1]) == (there[0].base, there[0].picture(), there[1])


def test_a_course_may_lack_any_part(tmp_path):
    (tmp_path / "lessons").mkdir()
    with folder.using(tmp_path):
        for kind, query in ((Lessons, {"lesson": "gap"}), (Decks, {"deck": "a"}), (Exercises, {"exercise": "a"})):
            view, notes = kind.from_link(query | {"lecture": "1"})
            assert view.course.items == () and len(notes) == 1
            with pytest.raises(cc.InputError, match="has no"):
                _ = view.current


def test_the_manuals_examples_make_a_sound_course(course):
    lesson = re.search(r"```markdown\n(.*?)```", (DOCS / "lessons.md").read_text("utf-8"), re.DOTALL)[1]
    (course / "lessons/20-logistic.md").write_text(lesson, "utf-8")
    for doc in ("courses.md", "exercises.md"):
        for name, text in re.findall(r"```toml\n# (\S+)\n(.*?)```", (DOCS / doc).read_text("utf-8"), re.DOTALL):
            (course / name).write_text(text, "utf-8")
    assert check_course()[:2] == ({"lesson": 14, "exercise": 1, "deck": 5, "slide": 61, "named loss": 2}, [])


def test_a_displayed_formula_may_interrupt_a_paragraph():
    html = prose.as_html("The risk is\n$$\nC\n=\n- 2\n$$\nso on.\n\n$$x$$ and $$y$$ https://example.org/a, a.md")
    assert re.findall(r'class="math (\w+)">\s*(.*?)\s*<', html, re.DOTALL) == [
        ("block", "C\n=\n- 2"),
        ("inline", "x"),
        ("inline", "y"),
    ]
    assert "<p>so on.</p>" in html and re.findall(r'href="(.*?)"', html) == ["https://example.org/a"]
    assert prose.for_the_app(r"$$\begin{align} x \end{align}$$") == "$$\n\\begin{align} x \\end{align}\n$$"


def test_a_bad_line_in_the_front_file_leaves_its_losses(course):
    add(course / FRONT, "\"bent hinge\" = 'max(0, 1 - a)^1.5'\n")
    edit(course / RISK, "loss=hinge", "loss=bent+hinge")
    edit(course / FRONT, 'title = "', "title = ")
    assert [mistake[:2] for mistake in check_course().mistakes] == [(FRONT, 1)]
    edit(course / RISK, "bent+hinge", "bent+hnige")
    assert "Did you mean bent hinge?" in Lessons().course.mistakes[0].cause


@pytest.mark.parametrize("link", ["/decks?lecture=1&slide=40", "/reference#nothing", "notes.pdf", "/?loss=soft+thing"])
def test_a_dead_link_in_a_text_is_found(course, link):
    add(course / RISK, f"[x]({link})")
    (mistake,) = check_course().mistakes
    assert link in mistake.cause and "lost a plus" not in mistake.cause


def test_latex_between_double_quotes_keeps_its_backslashes(course):
    edit(course / RISK, 'question = "', r'question = "$\nu \ne \tfrac{\beta}{\rho}$, $$\frac12\nx$$\nus ')
    assert Lessons(lesson="risk").current.question.startswith(r"$\nu \ne \tfrac{\beta}{\rho}$, $$\frac12" + "\nx$$\nus")
    (course / EXERCISES).write_text('[a]\nloss = "\\frac{(1-a)^2}{2}"\nquantity = "psi"\nanswer = "\\tfrac12 eps^2"')
    assert check_course().mistakes == []

"""Reading, copying, selecting and styling text."""

import re

from agent import Agent, first, index, solves


def answer(agent: Agent, value: object) -> None:
    agent.set(agent.look().all("textbox")[-1], value)
    agent.submit()


@solves("copy-paste", "copy-paste-2")
def copy_paste(agent: Agent) -> None:
    (which,) = agent.match(r"Copy the text (?:from the (\d\w\w))?")
    boxes = agent.look().all("textbox")
    agent.click([box for box in boxes if box.value][index(which or "1st")])
    agent.call("key", keys="ctrl+a ctrl+c")
    agent.click(first([box for box in boxes if not box.value], "empty field"))
    agent.call("key", keys="ctrl+v")
    agent.submit()


@solves("find-word")
def find_word(agent: Agent) -> None:
    which, paragraph = agent.match(r'the (\d+\w\w) word .*"Submit"\. (.+)')
    answer(agent, paragraph.split()[index(which)].strip(".,"))


@solves("scroll-text")
def last_word(agent: Agent) -> None:
    answer(agent, agent.read("textbox[1]").split()[-1].strip("."))


@solves("text-transform")
def text_transform(agent: Agent) -> None:
    (letters,) = agent.match(r"press Submit\. (.+?) Submit")
    answer(agent, letters.replace(" ", ""))


@solves("simple-algebra")
def simple_algebra(agent: Agent) -> None:
    left, sign, right, total = agent.match(r"(x|\d+) ([-+]) (x|\d+) = (-?\d+)")
    known = int(right if left == "x" else left)
    if sign == "+":
        answer(agent, int(total) - known)
    else:
        answer(agent, int(total) + known if left == "x" else known - int(total))


def table(agent: Agent) -> dict[str, str]:
    return {row.children[0].text: row.children[1].text for row in agent.look().all("row")}


@solves("read-table")
def read_table(agent: Agent) -> None:
    (key,) = agent.match(r"value of (.+?) into")
    answer(agent, table(agent)[key])


@solves("read-table-2")
def read_table_into_form(agent: Agent) -> None:
    values = table(agent)
    for field in agent.look().all("textbox"):
        agent.set(field, values[field.name.rstrip(":")])
    agent.submit()


@solves("highlight-text", "highlight-text-2")
def highlight_text(agent: Agent) -> None:
    (which,) = agent.match(r"in the (\d\w\w)? paragraph")
    paragraph = agent.look().all("text")[1:][index(which or "1st")]
    agent.call("select_text", target=paragraph, text=paragraph.name)
    agent.submit()


@solves("text-editor")
def text_editor(agent: Agent) -> None:
    """The toolbar's buttons have no names. They are the colours, bold, italics and underline, in that order."""
    word, style = agent.match(r"(?:everything|the text (\S+)) the (?:style|color) (\w+)")
    page = agent.look()
    editor = first(page.all("textbox") + page.all("paragraph"), "editor")
    text = agent.read(editor).strip()
    # The word may also be part of an earlier, longer one.
    whole = re.search(rf"(?<!\S){re.escape(word or text)}(?!\S)", text)
    assert whole
    agent.call("select_text", target=editor, text=whole[0], occurrence=text[: whole.end()].count(whole[0]))
    styles = ["bold", "italics", "underlined"]
    if style in styles:
        agent.click(page.all("button")[styles.index(style) - 4])
    else:
        agent.click(first([element for element in page.walk() if element.is_icon], "colour picker"))
        shown = {element.ref for element in page.walk()}
        swatches = [element for element in agent.look().walk() if element.is_icon and element.ref not in shown]
        agent.click(swatches[["black", "red", "orange", "yellow", "green", "blue", "purple"].index(style)])
    agent.submit()

"""The page of a hunt whose script fails in two ways."""

from PySide6.QtCore import Qt

from tests.support.widget import BAD, GOOD, OTHER_BAD


def test_the_first_failure_leads_and_the_second_can_be_seen_and_followed(index, user):
    index.history(GOOD, OTHER_BAD, BAD)
    user.start()
    user.see("It stops working in widget 1.1, and breaks in another way in 1.2")
    assert [cell.is_like_neither_end for cell in user.page.strip.cells] == [False, True, False]
    comparison = user.page.tabs.comparison
    assert "no oil" in comparison.text.toPlainText()
    user.bot.keyClick(comparison.choice, Qt.Key.Key_Down)
    assert "cannot spin" in comparison.text.toPlainText()

    user.click(user.page.header.remedies.buttons[1])
    user.see("widget 1.2 is the first bad release")
    assert max(user.page.strip.cells, key=lambda cell: cell.chance).label == "1.2"
    assert not comparison.choice.isVisible()

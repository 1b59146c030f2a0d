"""`train`, `weights` and `reset`."""


def test_a_board_of_ones_own_is_trained_listed_and_reset(tinkertoe):
    board = "--board", "4x4-3"
    assert (
        "only classic"
        in tinkertoe("train", *board, "--games", 9, "--level", "easy", status=2).stderr
    )
    tinkertoe("train", *board, "--games", 30)
    assert "nothing was reset" in tinkertoe("reset", *board, stdin="no\n", status=2).stderr
    assert "4x4-3 classic: trained for 30 games" in tinkertoe("weights").stdout
    tinkertoe("reset", *board, stdin="yes\n")
    assert tinkertoe("brain", *board).stdout.count("+0.50") == 7

from .checks import check_action, get_actions_at_cursor

MAP = "affine_map<(d0) -> (d0 * 4)>"


def test_inline():
    fix = check_action(
        f"#map = {MAP}\n%r = affine.apply ‸#map(%x)",
        "Inline #map",
        f"%r = affine.apply {MAP}(%x)",
    )
    assert fix.is_refactoring


def test_the_cursor_selects_the_alias():
    aliases = f"#a = {MAP}\n#b = affine_set<(d0) : (d0 >= 0)>\n#c = 4\n"
    snippet = aliases + '"my.op"() {a = #a, b = #b, c = #c} : () -> ()'
    assert [fix.title for fix in get_actions_at_cursor(snippet.replace("= #b", "= #‸b"))[1]] == [
        "Inline #b"
    ]


def test_an_alias_that_is_no_map_is_not_inlined():
    assert get_actions_at_cursor('#c = 4\n"my.op"() {c = ‸#c} : () -> ()')[1] == []


def test_extract_defines_an_unused_name_below_the_other_aliases():
    check_action(
        f"#map = affine_map<(d0) -> (d0)> // identity\n%r = affine.apply ‸{MAP}(%x)",
        "Extract into #map1",
        f"#map = affine_map<(d0) -> (d0)> // identity\n#map1 = {MAP}\n%r = affine.apply #map1(%x)",
    )


def test_extract_stays_in_its_section_and_above_a_functions_comment():
    text = """
        #map = affine_map<(d0) -> (d0)>
        // -----
        {}// What @f does.
        func.func @f(%x: index) {{
          %r = affine.apply {}(%x)
          return
        }}
        """
    check_action(
        text.format("", "‸" + MAP),
        "Extract into #map",
        text.format(f"#map = {MAP}\n        ", "#map"),
    )


def test_extract_reuses_an_equal_alias():
    check_action(
        f"#scale = {MAP}\n%r = affine.apply ‸{MAP}(%x)",
        "Use the alias #scale",
        f"#scale = {MAP}\n%r = affine.apply #scale(%x)",
    )


def test_extract_goes_below_the_comment_that_heads_a_file():
    text = """
        // Copyright.
        // Licence.
        {}func.func private @f(memref<4xf32, {}>)
        """
    check_action(
        text.format("", "‸" + MAP),
        "Extract into #map",
        text.format(f"#map = {MAP}\n        ", "#map"),
    )


def test_the_text_in_a_dialects_brackets_is_unchanged():
    assert get_actions_at_cursor(f'#map = {MAP}\n%v = "my.op"() : () -> !my.type<‸#map>')[1] == []

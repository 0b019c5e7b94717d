"""Functions with long control-flow graphs or cycles. Each ends with the value `%last`."""

_HEADER = """func.func @f(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c60 = arith.constant 60 : index
"""


def format_function(body, count, last, prefix="", suffix=""):
    """Return a function with `count` copies of `body`, in which `{i}` is the copy's index."""
    copies = "".join(body.format(i=index, next=index + 1) for index in range(count))
    return f"{_HEADER}{prefix}{copies}  %last = {last} : index\n{suffix}  return\n}}\n"


def format_loops(count, prefix="", last="arith.addi %m, %c8"):
    """Return `count` consecutive loops, as `scf.for` is lowered."""
    body = """  cf.br ^head{i}(%c0 : index)
^head{i}(%i{i}: index):
  %test{i} = arith.cmpi slt, %i{i}, %c60 : index
  cf.cond_br %test{i}, ^body{i}, ^exit{i}
^body{i}:
  %next{i} = arith.addi %i{i}, %c8 : index
  cf.br ^head{i}(%next{i} : index)
^exit{i}:
"""
    return format_function(body, count, last, prefix)


def format_diamonds(count):
    """Return `count` consecutive conditionals, as `scf.if` is lowered."""
    body = """  %test{i} = arith.cmpi ult, %n, %c60 : index
  cf.cond_br %test{i}, ^then{i}, ^join{i}(%c8 : index)
^then{i}:
  cf.br ^join{i}(%n : index)
^join{i}(%p{i}: index):
"""
    return format_function(body, count, f"arith.addi %p{count - 1}, %c8")


def format_guards(count):
    """Return `count` early exits, each of whose conditions dominates the rest."""
    body = """  %limit{i} = arith.constant 9{i} : index
  %test{i} = arith.cmpi ult, %n, %limit{i} : index
  cf.cond_br %test{i}, ^pass{i}, ^fail
^pass{i}:
"""
    return format_function(body, count, "arith.minui %n, %limit0", suffix="  return\n^fail:\n")


def format_cycle(count):
    """Return one loop whose carried value passes through `count` ops."""
    return format_function(
        "  %v{next} = arith.addi %v{i}, %c8 : index\n",
        count,
        f"arith.remui %v{count}, %c8",
        "  %r = scf.for %i = %c0 to %n step %c8 iter_args(%v0 = %c0) -> index {\n",
        f"  scf.yield %v{count} : index\n  }}\n",
    )

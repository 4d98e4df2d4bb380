"""The stated limits on input. docs/limits.md lists them for users."""

FILE_BYTES = 20_000_000
FORMULA_CHARACTERS = 100_000
NESTING = 1_000
# The parts of a statement with its definitions written out.
WRITTEN_OUT = 1_000_000
LITERAL_DIGITS = 100_000
DIGITS = 100_000
# log2 of the largest argument of exp, which allows exp(1e600).
EXPONENT_BITS = 2_048
LOOP_LENGTH = 1_000_000
NESTED_TERMS = 100_000_000
RECURRENCE_STEPS = 5_000
COUNT_MATRICES = 50_000_000
# Count matrices × (hypotheses + cells): what a pass in chunks has to touch.
STREAMED_ENTRIES = 2_000_000_000
SAMPLE_SIZE = 1_000_000
# Count matrices × hypotheses, for formulas that need all of them in memory at once.
HELD_PAIRS = 500_000
WORKER_BYTES = 4 * 2**30
# A manuscript with all that it inputs, counting a file each time that it is read.
MANUSCRIPT_CHARACTERS = 50_000_000
MANUSCRIPT_FILES = 2_000
INPUT_DEPTH = 50
# One display, with its macros expanded.
DISPLAY_TOKENS = 50_000
DISPLAY_NESTING = 100
# Relations, row breaks, alignment marks, wide spaces and punctuation.
DISPLAY_PARTS = 2_000
PLOTTED_CLAIMS = 500
TABLE_CELLS = 2_000
# The entries of all the arguments of one call of an audited function.
AUDITED_ENTRIES = 2_000
EXPORTED_VECTORS = 10_000
LEARNER_DRAWS = 10_000_000

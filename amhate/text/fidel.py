"""The Ethiopic syllabary: each row of eight code points is one consonant, each column one vowel."""

LETTERS = "\u1200-\u135a"
"""For use inside a regular expression's character class."""

# Each row's first letter and its sound. Ejectives share the plain letter, as most people type them.
CONSONANTS = {
    "ሀ": "h", "ለ": "l", "መ": "m", "ረ": "r", "ሰ": "s", "ሸ": "x", "በ": "b", "ቨ": "v", "ተ": "t", "ቸ": "c",
    "ነ": "n", "ኘ": "q", "አ": "", "ከ": "k", "ወ": "w", "ዘ": "z", "የ": "y", "ደ": "d", "ጀ": "j", "ገ": "g",
    "ፈ": "f", "ፐ": "p", "ጸ": "ts", "ቀ": "k", "ጠ": "t", "ጨ": "c", "ጰ": "p", "ዠ": "j", "ኸ": "h", "ቐ": "k",
    "ዸ": "d", "ጘ": "g",
}  # fmt: skip
VOWELS = ("e", "u", "i", "a", "e", "", "o", "wa")

# Rows of lip-rounded consonants, and the plain row of each.
ROUNDED = {"ቈ": "ቀ", "ቘ": "ቐ", "ኈ": "ሀ", "ኰ": "ከ", "ዀ": "ሀ", "ጐ": "ገ"}


def order(row: str, column: int) -> str:
    """The letter in a row with the given vowel."""
    return chr(ord(row) + column)


def _homophones() -> dict[str, str]:
    merged = {
        order(rare, column): order(usual, column)
        for rare, usual in ("ሐሀ", "ኀሀ", "ኸሀ", "ሠሰ", "ዐአ", "ፀጸ")
        for column in range(7)
    }
    for rounded, plain in ROUNDED.items():
        merged |= {order(rounded, 0): order(plain, 6), order(rounded, 5): order(plain, 1)}
    merged |= dict.fromkeys("ሃሓኃኻ", "ሀ") | dict.fromkeys("ኣዓኧ", "አ") | dict.fromkeys("ሗዃ", "ኋ")
    return merged | {"ሧ": "ሷ", "ፇ": "ጿ", "ዉ": "ው"}


HOMOPHONES = _homophones()
"""Letters that Amharic pronounces alike, each with the one spelling that stands for it."""


def is_fidel(word: str) -> bool:
    return "\u1200" <= word < "\u1380"

"""CoNLL-U and word vectors, in both languages."""

WORDS = ["The", "caf\u00e9", "isn't", "\u4f60\u597d", "GPT4\u6a21\u578b", "\u200b", "a b", "**x**"]


def conllu(n_labels):
    lines = ["# text = x", "1-2\tab" + "\t_" * 8, "1.1\tb" + "\t_" * 8]
    for i in range(n_labels):
        word, tag = WORDS[i % len(WORDS)], f"T{i}" if i % 9 else "_"
        lines.append(f"{i % 5 + 1}\t{word}\t_\tU{i % 3}\t{tag}\t_\t0\td{i}\t_\t_")
    return "\n".join(lines) + "\n\n"


def seeds():
    vectors = "".join(f"{word} {i}.5 -1e-2 0\n" for i, word in enumerate(WORDS[:6]))
    texts = [conllu(8), conllu(64), "\ufeff" + conllu(3), vectors, "6 3\n" + vectors]
    return [text.encode() for text in texts]

"""Prose in both languages, and each thing that the text pipeline undoes or leaves out."""

from support import ESSAY, ROOT, licence

CHINESE = (ROOT / "examples" / "zuowen.txt").read_text(encoding="utf-8")

# Model-written.
FRAGMENTS = [
    "Write an essay on the rain, in 500 words or more, with sources.\n",
    "# Title\n\n* **bold** _it_ `code` [a link](notes.html) <b>tag</b> &amp; ~~gone~~\n1. one\n",
    "```c\nint main(void) { return 0; }\n```\n\n    x = f(y);\n    return x;\n",
    "| a | b |\n|---|---|\n| 1 | 2 |\n\n1\t2\t3\n4\t5\t6\n7\t8\t9\n",
    '> quoted\n> more\n\nShe said, "' + "it is so and " * 12 + '" (Li, 2020, p. 4).\n',
    "\n\nReferences\n\nSmith, J. (2019). A title. Journal, 3(2), 1-9.\n[2] Li, K. Book. 2001.\n",
    "\n\n参考文献\n\n[1] 王明. 论文题目[J]. 学报, 2019, 3(2): 1-9.\n[2] 李华. 书名[M]. 2001.\n",
    "A well-\nknown exam-\nple of co\u00adoperation, don\u2019t \u2014 Mr. U.S. 3.14 1,0\u2026\r\n",
    "P\u0430yp\u0430l \u03bfr w\u200bo\u200dr\ufeffd \u202eevil\u202c \U000e0041 s p a c e d o u t",
    "\ufb01ne \uff21\uff22 \u2167 \u00bd \ufdfa e\u0301\u0323 \u1112\u1161\u11ab \U0001d400",
    "\U0001f468\u200d\U0001f467 \U0001f1eb\U0001f1f7 \u2764\ufe0f \x00\x1b\u0085\u2028",
    "“你好，世界\uff01”他說\uff1a「這是\uff27\uff14。」《书》……㈠ 3.5\uff05 \U00020000\u3000",
]


def seeds():
    prose = [ESSAY, CHINESE, licence("GPL-3")[3700:6000] + ESSAY]
    framed = [ESSAY[:400] + "\n\n" + fragment for fragment in FRAGMENTS]
    framed += [CHINESE[:150] + "\n\n" + fragment for fragment in FRAGMENTS]
    return [text.encode() for text in prose + FRAGMENTS + framed]

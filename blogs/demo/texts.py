"""What the demo's blogs and comments say."""

# A title, and the paragraph that opens the blog.
TOPICS = [
    (
        "Hello from the allotment 👋",
        (
            "After three years on the waiting list, we have a key, a shed and more brambles "
            "than seems possible. This is where we begin."
        ),
    ),
    (
        "Bread that waits for you 🍞",
        (
            "A cold night in the fridge does more for a loaf than any amount of kneading. Mix it "
            "after dinner, forget it, and bake when you are ready."
        ),
    ),
    (
        "What a balcony can grow in one summer",
        (
            "Four square metres gave us eleven kilos of tomatoes, more basil than we could give "
            "away, and exactly one aubergine."
        ),
    ),
    ("一碗番茄鸡蛋面的讲究 🍜", "番茄要先炒出沙，鸡蛋要最后回锅。步骤不多，急不得的只有火候。"),
    (
        "The night train is the destination 🚆",
        (
            "You fall asleep beside a goods yard and wake up among vineyards. No airport has ever "
            "managed a trick like that."
        ),
    ),
    (
        "Write the error message first",
        (
            "Before you write a check, write what it will say. If you cannot tell people what to "
            "do next, you do not yet understand the failure."
        ),
    ),
    (
        "A year of sketching on the bus ✏️",
        (
            "Twenty minutes each way, one pen and no eraser. The potholes turned out to be "
            "excellent teachers of a loose line."
        ),
    ),
    ("雨后的山路", "石阶还是湿的，云从谷底慢慢升上来。走到半山腰，才发现忘了看时间。"),
    (
        "Learning to swim in cold water",
        (
            "The first minute is an argument with your whole body. The second is quiet, and the "
            "third is the reason you come back."
        ),
    ),
    (
        "Why the small clock runs fast",
        (
            "It gained four minutes a day until I moved it away from the radiator. Most repairs "
            "begin with noticing where a thing lives."
        ),
    ),
    (
        "Five birds you can learn by ear 🐦",
        (
            "Start in late winter, when few of them are singing and the trees are bare enough to "
            "check your answer."
        ),
    ),
    ("把书桌收拾干净之后", "桌上只留一盏灯、一支笔和正在读的那本书，一个下午忽然变长了。"),
    (
        "In praise of boring backups",
        (
            "A backup is a rumour until you have restored it. We now restore one every Friday, "
            "and nothing interesting has happened since."
        ),
    ),
    (
        "Better coffee without new equipment ☕",
        (
            "Weigh the beans, filter the water and change one thing at a time. That is the whole "
            "method, and it fits on the lid of the jar."
        ),
    ),
    (
        "The old bicycle gets a second life 🚲",
        (
            "Under thirty years of grease was a perfectly good frame. It needed two cables, one "
            "chain and a free Sunday."
        ),
    ),
    ("清晨六点的菜市场 🥬", "青菜带着露水，豆腐还冒着热气。想认识一座城市，就从这里开始。"),
    (
        "Reading one long book slowly",
        (
            "Ten pages a day is a thousand by spring. The characters become neighbours, and you "
            "catch yourself wondering how they are."
        ),
    ),
    (
        "Saturn through a borrowed telescope 🔭",
        (
            "It looks like a sticker on the lens: too small, too sharp and too much like itself. "
            "Everyone who looked said the same rude word."
        ),
    ),
]

ENGLISH_PARAGRAPHS = [
    (
        "I had put it off for months, sure that it needed a free week and the right tools. In the "
        "end it needed an afternoon, and being willing to do it badly once."
    ),
    (
        "Keeping notes helped more than any advice. A line a day is enough: what I tried, what "
        "happened, and what I would change next time."
    ),
    (
        "Not all of it worked. The second attempt was worse than the first, which I am told is "
        "traditional, and the third was the first I would show anyone."
    ),
    (
        "The surprise was how much of it is waiting. Once I stopped treating that as lost time, "
        "it became the part I look forward to."
    ),
    (
        "If you try it, start smaller than feels worthwhile. A small thing that is finished "
        "teaches more than a large one that is nearly ready."
    ),
]
CHINESE_PARAGRAPHS = [
    "起初只是想试一试，没想到一做就是大半年。回头看，最难的其实是第一天。",
    "我习惯随手记上两三行。日子久了再翻，许多当时没留意的细节都在里面。",
    "也有不顺利的时候。那就放一放，第二天再来，往往就想通了。",
    "如果你也有兴趣，不妨从最简单的一步做起，慢一点也没关系。",
]
COMMENTS = [
    "This is just what I needed to read today.",
    "Tried it at the weekend, and it works. Thank you! 🙌",
    "How long did it take before it felt easy?",
    "Saved for later. I would love a follow-up.",
    "The part about starting small is so true.",
    "I do it the other way round, but you may have convinced me.",
    "写得真好，收藏了 👍",
    "周末就去试试。",
]

"""The small words of English, and the nouns that the rules need to know."""

from .tokens import word_set

ARTICLES = word_set("a an the")
POSSESSIVES = word_set("his her their its my your our")
DETERMINERS = ARTICLES | POSSESSIVES | word_set("some each every both this that these those another")
PRONOUNS = word_set("he she they it you i we someone somebody he's she's they're")
OBJECT_PRONOUNS = word_set("it them him her me something someone yourself himself herself themselves")
AUXILIARIES = word_set("is are was were be been being has had seems appears feels remains")
MODALS = word_set("should will shall must would can could may might")
PREPOSITIONS = word_set("""
    about above across against along alongside among around at atop before after behind below beneath beside between
    by despite during for from in inside into like near of off on onto out outside over past through throughout till
    to toward towards under until upon via with within
""")
DIRECTIONS = word_set("""
    left right forward forwards backward backwards back sideways up down upward upwards downward downwards ahead away
    diagonal diagonally clockwise counterclockwise anticlockwise counter-clockwise anti-clockwise forth side straight
    leftward leftwards rightward rightwards front
""")
PLAIN_ADVERBS = word_set("""
    fast faster slower quicker very too quite rather almost still also again just even more less much really so well
    always sometimes often now here there together apart hard harder high higher low all only once yet somewhat
""")
"""Those that do not end in -ly."""
PLAIN_ADJECTIVES = word_set("""
    slow quick big bigger small smaller large long short wide narrow tall old young sad drunk proud calm shy tense
    stiff loose light soft smooth sharp weak strong deep little normal natural neutral subtle gentle brisk upright
    alert afraid cold hot sick hurt mad cool male female feminine masculine cartoon anime one same other
""")
"""Those that no ending gives away."""
_ADJECTIVE_ENDINGS = (
    "ed",
    "y",
    "ful",
    "ive",
    "ous",
    "ish",
    "less",
    "ent",
    "ant",
    "ic",
    "al",
    "like",
    "style",
)

ARM_PARTS = word_set("arm arms hand hands fist fists wrist wrists elbow elbows palm palms finger fingers")
LEG_PARTS = word_set("leg legs foot feet knee knees ankle ankles toe toes heel heels thigh thighs")
HEAD_PARTS = word_set("head neck chin eyes gaze face")
TRUNK_PARTS = word_set("shoulder shoulders hip hips chest torso spine waist body stomach belly weight limbs")
BODY_PARTS = ARM_PARTS | LEG_PARTS | HEAD_PARTS | TRUNK_PARTS

PLAIN_PEOPLE = word_set("""
    person man woman guy lady figure character human player avatar npc model rig individual subject actor dude
""")
"""Naming one of these says nothing of how the body moves, as "a zombie" does."""
QUALITIES = word_set("""
    motion movement movements animation impression effect gait pace posture stance expression mood tempo rhythm
    style feeling energy breathing clip loop timing momentum cadence
""")
"""A sentence about one of these describes an action, and does not start one."""

ONE_HANDED_THINGS = word_set("""
    sword knife dagger axe hammer club mace bat racket wand torch flashlight lantern mug cup glass bottle can
    phone pistol gun revolver book ball grenade bag suitcase briefcase umbrella cane stick flag microphone
    shield spear coffee tea beer cigarette key apple object item tool weapon blade katana machete wrench
    screwdriver rock stone candle flower letter map paper pen plate remote camera toy bucket hat coin potion
    frisbee
""")
TWO_HANDED_THINGS = word_set("""
    box crate barrel tray rifle shotgun greatsword staff broom shovel guitar basket boulder log chair baby
    parcel package barbell
""")


def is_adverb(word: str) -> bool:
    return word in PLAIN_ADVERBS or (word.endswith("ly") and len(word) > len("rally"))


def is_adjective(word: str) -> bool:
    return word in PLAIN_ADJECTIVES or (word.endswith(_ADJECTIVE_ENDINGS) and not is_adverb(word))


def is_modifier(word: str) -> bool:
    """Whether it looks like an adverb, an adjective or a direction."""
    return is_adverb(word) or is_adjective(word) or word in DIRECTIONS


def is_small_word(word: str) -> bool:
    """Whether it only holds a phrase together."""
    return word in DETERMINERS or word in PREPOSITIONS or word in AUXILIARIES or word in ("and", "or", "as")

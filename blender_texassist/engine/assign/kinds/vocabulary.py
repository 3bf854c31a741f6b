"""What words say about a material. The tables are model-labelled, from general knowledge.

Words are in lower case, singular and without accents: English, then the commonest ones of German,
French, Spanish, Italian, Portuguese and Dutch.
"""

from typing import NamedTuple

from ..learned.columns import Columns

KINDS = Columns(
    "glass", "metal", "wood", "plastic", "fabric", "mineral", "ceramic", "rubber", "plant", "ground"
)

# What stands in for a kind that a library lacks.
NEXT_OF_KIN = {"ground": "plant", "ceramic": "mineral", "rubber": "plastic"}


class Substance(NamedTuple):
    kind: str
    usual: float  # how often it is meant, within its kind, where no name tells
    words: str


SUBSTANCES = {
    "glass": Substance(
        "glass", 1, "glass glas glazing glazed crystal cristal verre vitre vidrio vetro vidro"
    ),
    "metal": Substance(
        "metal",
        5,
        "metal metall metallic metallo steel stainless inox iron aluminium aluminum alluminium alu "
        "zinc galvanized galvanised titanium nickel pewter stahl edelstahl eisen acier acero "
        "acciaio hierro ferro aluminio alluminio staal metaal",
    ),
    "chrome": Substance("metal", 2, "chrome chrom krome chromium cromo silver silber argent plata"),
    "mirror": Substance("metal", 0.2, "mirror spiegel miroir espejo specchio espelho"),
    "gold": Substance(
        "metal", 0.5, "gold golden brass bronze copper messing kupfer laiton cuivre oro cobre"
    ),
    "rust": Substance("metal", 0.1, "rust rusty rusted corten corrugated rost"),
    "wood": Substance(
        "wood",
        5,
        "wood wooden timber lumber oak pine walnut maple birch beech teak mahogany cedar spruce "
        "larch ebony wenge rosewood hardwood softwood plywood veneer mdf osb chipboard "
        "particleboard glulam bamboo cork wicker rattan holz eiche buche kiefer fichte bois chene "
        "madera roble legno rovere madeira hout fusta",
    ),
    "planks": Substance(
        "wood", 1, "plank parquet parkett floorboard decking laminate siding clapboard diele"
    ),
    "bark": Substance("wood", 0.1, "bark rinde"),
    "plastic": Substance(
        "plastic",
        5,
        "plastic plast pvc upvc abs acrylic vinyl nylon resin polymer polycarbonate polyethylene "
        "melamine fiberglass fibreglass linoleum perspex plexiglass plastik kunststoff plastique "
        "plastico plastica",
    ),
    "foam": Substance("plastic", 0.2, "foam insulation styrofoam polystyrene dammung isolation"),
    "fabric": Substance(
        "fabric",
        5,
        "fabric cloth textile cotton linen wool silk velvet denim canvas felt tweed upholstery "
        "knit stoff tissu tela tessuto tecido",
    ),
    "leather": Substance("fabric", 1.5, "leather suede leder cuir cuero pelle couro"),
    "carpet": Substance("fabric", 0.5, "carpet rug teppich tapis moquette alfombra tappeto"),
    "plaster": Substance(
        "mineral",
        5,
        "plaster plastered plasterboard stucco stuc gypsum drywall sheetrock wallpaper putz gips "
        "platre enduit crepi yeso intonaco gesso",
    ),
    "concrete": Substance(
        "mineral",
        2,
        "concrete cement grout mortar screed precast cmu beton stahlbeton estrich hormigon cemento "
        "concreto calcestruzzo",
    ),
    "brick": Substance(
        "mineral",
        1,
        "brick brickwork masonry ziegel klinker mauerwerk brique ladrillo mattone tijolo baksteen",
    ),
    "stone": Substance(
        "mineral",
        0.7,
        "stone rock limestone sandstone cobble cobblestone basalt paving paver stein fels pierre "
        "roche piedra roca pietra pedra steen",
    ),
    "marble": Substance(
        "mineral", 0.4, "marble granite granit terrazzo travertine quartz onyx marmor marbre marmol"
    ),
    "porcelain": Substance(
        "ceramic",
        3,
        "ceramic porcelain faience enamel terracotta pottery keramik porzellan ceramique "
        "porcelaine ceramica porcelana",
    ),
    "tiles": Substance(
        "ceramic", 2, "tile tiled mosaic fliese kachel carrelage azulejo piastrella tegel"
    ),
    "roofing": Substance(
        "mineral", 0.1, "roofing shingle slate thatch dachziegel schiefer tuile ardoise teja"
    ),
    "rubber": Substance(
        "rubber",
        1,
        "rubber silicone latex neoprene epdm gummi caoutchouc goma gomma borracha tire tyre reifen "
        "pneu",
    ),
    "leaves": Substance(
        "plant", 3, "leaf leaves foliage ivy blatt laub feuille hoja foglia folha petal"
    ),
    "grass": Substance("plant", 1, "grass lawn turf moss rasen herbe gazon cesped erba grama"),
    "soil": Substance("ground", 3, "soil dirt earth mud mulch erde terre tierra"),
    "gravel": Substance("ground", 1, "gravel sand pebble kies gravier sable arena"),
    "asphalt": Substance("ground", 1, "asphalt tarmac bitumen asfalto"),
    "snow": Substance("ground", 0.1, "snow ice schnee neige nieve"),
}

# Things, by what they are usually made of: each number is tenths of the surface.
THINGS = {
    # Buildings
    "wall wand mauer mur pared muro parete parede muur": "plaster 7 concrete 1.5 brick 1.5",
    "ceiling partition soffit cornice coving decke plafond techo soffitto": "plaster 9 wood 1",
    "exterior facade chimney parapet fassade aussenwand": "brick 5 plaster 2 concrete 1 stone 1",
    "footing foundation basement pile curb kerb sidewalk fundament": "concrete 9 stone 1",
    "slab platte dalle losa": "concrete 7 planks 1.5 tiles 1 plaster 0.5",
    "floor flooring boden fussboden plancher suelo piso pavimento vloer": (
        "planks 5 tiles 2 concrete 2 carpet 1"
    ),
    "covering cladding": "plaster 5 planks 3 tiles 2",
    "roof dach toit toiture tejado tetto telhado": "roofing 5 concrete 2 metal 1.5 wood 1.5",
    "window skylight fenster fenetre ventana finestra janela": "glass 4 wood 3 metal 1.5 plastic 1",
    "pane windshield windscreen lens bulb scheibe": "glass 9 plastic 1",
    "door tur tuer porte puerta porta deur shutter": "wood 7 metal 1.5 glass 1",
    "beam girder member truss lintel trager balken poutre viga": "wood 4.5 metal 4 concrete 1.5",
    "rafter joist batten purlin sparren pfette skirting baseboard molding moulding": (
        "wood 9 plaster 0.5"
    ),
    "column pillar stutze saule poteau pilar": "concrete 5 metal 2 stone 1.5 wood 1.5",
    "stair staircase stairway step tread riser treppe escalier escalera": (
        "wood 6 concrete 2 metal 2"
    ),
    "railing handrail balustrade baluster banister fence gate gelander ladder": "metal 5 wood 4",
    "frame rahmen cadre marco trim sill post": "wood 5 metal 4 plastic 1",
    "mullion gutter flashing duct vent grille grill grate radiator rebar scaffold": (
        "metal 9 plastic 1"
    ),
    "pipe tube rohr tuyau tubo pole rod bar rail": "metal 7 plastic 2 wood 1",
    "fireplace hearth kamin": "brick 3 stone 3 metal 3 wood 1",
    "terrain ground site landscape garden gelande topography": "soil 5 grass 4 gravel 1",
    "road street driveway strasse": "asphalt 8 stone 1 gravel 1",
    "cliff boulder statue fountain": "stone 8 marble 1 gold 1",
    "paint painted lacquer lack": "plaster 3 metal 2.5 wood 2.5 plastic 2",
    # Furniture
    "cabinet cupboard wardrobe closet dresser drawer shelf shelves bookcase bookshelf sideboard "
    "chest nightstand bedside armoire hutch casework schrank regal meuble armario": (
        "wood 8 metal 1 plastic 0.5 glass 0.5"
    ),
    "table desk tabletop tisch bureau mesa tavolo tafel bench furniture furnishing crib": (
        "wood 6.5 metal 2 glass 0.7 plastic 0.8"
    ),
    "counter countertop worktop backsplash": "marble 5 wood 3 tiles 1 metal 1",
    "chair stool rocking stuhl chaise silla sedia cadeira stoel": (
        "wood 4 metal 2.5 fabric 2 plastic 1.5"
    ),
    "sofa couch armchair settee loveseat lounge ottoman futon pouf sessel canape fauteuil divano": (
        "fabric 6 leather 2 wood 1.5 metal 0.5"
    ),
    "bed bett cama letto": "fabric 5 wood 4 metal 1",
    "seat backrest headrest armrest": "fabric 4 leather 2 plastic 2 wood 2",
    "cushion pillow mattress matress blanket duvet quilt bedding curtain drape towel napkin "
    "tablecloth coverlet flag banner tent sail rope kissen vorhang coussin rideau cojin": (
        "fabric 9.5 plastic 0.5"
    ),
    "shade lampshade blind umbrella awning sheet": "fabric 6 plastic 2 metal 1 glass 1",
    "leg feet foot": "metal 5 wood 4 plastic 1",
    "handle knob hinge latch hook bracket griff poignee": "metal 7.5 plastic 1.5 wood 1",
    "crate barrel pallet log trunk branch board cabin": "wood 8 bark 1 metal 1",
    "lamp lantern chandelier sconce lampe lampara": "metal 5 glass 2 plastic 1.5 fabric 1.5",
    "rack locker mailbox stand support holder": "metal 6 wood 3 plastic 1",
    "suitcase briefcase handbag backpack strap slipper shoe": "leather 4 fabric 4 plastic 2",
    "piano guitar violin easel": "wood 7 metal 2 plastic 1",
    # Kitchens and bathrooms
    "toilet wc bidet urinal basin washbasin bathtub tub lavatory": "porcelain 8 chrome 1 plastic 1",
    "sink spule evier": "porcelain 4.5 metal 4.5 wood 1",
    "faucet tap shower drain": "chrome 7 glass 1.5 porcelain 1.5",
    "oven stove cooker cooktop hob hood fridge refrigerator dishwasher microwave toaster kettle "
    "washer dryer": "metal 6 plastic 3 glass 1",
    "fork knife spoon cutlery pan saucepan blade sword": "metal 8 wood 1 plastic 1",
    "cup mug plate bowl dish saucer teapot vase pot": "porcelain 6 glass 1.5 metal 2 plastic 0.5",
    "bottle jar carafe goblet flasche bouteille botella": "glass 7 plastic 2.5 metal 0.5",
    # Machines and vehicles
    "keyboard mouse monitor computer laptop printer phone telephone television tv speaker remote "
    "button switch socket plug toy bin bucket housing casing": "plastic 7.5 metal 1.5 glass 1",
    "screen display": "glass 5 plastic 4.5 metal 0.5",
    "screw bolt nut nail rivet spring gear chain axle shaft bearing rim spoke exhaust engine "
    "chassis": "metal 9 plastic 1",
    "car truck trailer bike motorbike fuselage wing hull fairing nacelle strut tank fan": (
        "metal 6.5 plastic 2 rubber 1 glass 0.5"
    ),
    "wheel caster roue rueda": "rubber 4.5 metal 4 plastic 1.5",
    "cable hose cord gasket seal belt membrane": "rubber 5 plastic 4 metal 1",
    "wire": "metal 6 plastic 3 rubber 1",
    # Plants
    "plant bush shrub hedge fern flower cactus palm pflanze plante planta": (
        "leaves 8 porcelain 1 soil 0.5 bark 0.5"
    ),
    "tree baum arbre arbol stem": "leaves 8.5 bark 1.5",
}

# Words that seem to have one of the above in them.
FALSE_FRIENDS = frozenset(
    ["indoor", "outdoor", "wireless", "portable", "adjustable", "editable", "vegetable", "rocket"]
)

extends Node3D
## Land with no edge. The mapper has `streaming` on, and the player carries a NavBakeAnchor3D.

const Land := preload("res://endless/land.gd")
## Until a key is pressed, the player heads for this point, far beyond all that is baked.
const HORIZON := Vector3(5000.0, 0.0, -1500.0)

@onready var land: Land = $Land
@onready var player: CharacterBody3D = $Player
@onready var companion: CharacterBody3D = $Companion


func _ready() -> void:
	for body: Node3D in [player, companion]:
		body.position.y = land.height_at(body.position.x, body.position.z) + 0.1
	($Player/Navigator3D as Navigator3D).target_position = HORIZON


func _process(_delta: float) -> void:
	($Hud/Distance as Label).text = "%d m from the start" % player.position.length()

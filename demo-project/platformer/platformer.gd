extends Node3D
## Two companions follow the player, each within its own limits, on one bake.
## They need no script for that: their navigators have the player as `target_node`.

const Jumper := preload("res://platformer/jumper.gd")
const NEAR := 3.0

## Until a key is pressed, the player goes to each in turn, and waits there for the companions.
@export var stops: Array[Node3D] = []
@export var companions: Array[Jumper] = []

var stops_made := 0

@onready var player: Jumper = $Player


func _physics_process(_delta: float) -> void:
	if player.navigator.is_target_reached() and companions.all(_is_near):
		stops_made += 1
		player.navigator.target_node = stops[stops_made % stops.size()]


func _is_near(companion: Jumper) -> bool:
	return companion.position.distance_to(player.position) < NEAR


func _on_bake_finished(_error: Error) -> void:
	player.navigator.target_node = stops[0]
	($Platform/AnimationPlayer as AnimationPlayer).play(&"shuttle")

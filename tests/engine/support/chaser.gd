extends CharacterBody3D
## The script of the manual's first five minutes, word for word.

@export var player: Node3D
@onready var navigator: Navigator3D = $Navigator3D


func _physics_process(_delta: float) -> void:
	navigator.target_position = player.global_position
	if not navigator.is_navigation_finished():
		velocity = global_position.direction_to(navigator.get_next_path_position()) * 6.0
		move_and_slide()

extends Node3D
## Lets a swarm loose. Each dart is a plain Node3D with a navigator and a follower.

const Dart := preload("res://common/tint.gd")
const DART := preload("res://swarm/dart.tscn")
const SPACING := 0.8

@export var count := 150
@export var colors: Gradient

var darts: Array[Dart] = []

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var target: Node3D = $Target
@onready var _figures: Label = %Figures


func _ready() -> void:
	for index in count:
		var dart: Dart = DART.instantiate()
		var slot := Vector3(index % 5, floori(index / 5.0) % 5, floori(index / 25.0))
		var share := float(index) / count
		dart.position = slot * SPACING
		dart.color = colors.sample(share)
		(dart.get_node("NavFollower3D") as NavFollower3D).speed = lerpf(6.0, 3.5, share)
		$Nest.add_child(dart)
		dart.navigator.target_node = target
		darts.append(dart)


func _on_refresh_timeout() -> void:
	var load_percent := NavigatorManager.get_singleton().get_average_compute_load()
	_figures.text = "%d darts\n%.1f%% of each frame" % [count, load_percent]

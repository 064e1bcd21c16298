extends Node3D
## Keeps the score of the chase. Nothing here is needed for navigation: the mapper bakes by
## itself when the scene starts, and the drones' navigators find it.

const Drone := preload("res://drone_chase/drone.gd")

var drones: Array[Drone] = []
var paths_found := 0
var paths_failed := 0
var catches := 0

var _search_usec := 0

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var _figures: Label = %Figures


func _ready() -> void:
	drones.assign($Drones.get_children())
	for drone in drones:
		drone.caught_target.connect(_on_drone_caught_target)
		drone.navigator.path_ready.connect(_on_path_ready)
		drone.navigator.path_failed.connect(_on_path_failed)


func describe_bake() -> String:
	var grid := mapper.data.get_dimensions()
	var stats := mapper.data.get_stats()
	var bake_usec: float = stats["bake_usec"]
	var memory_bytes: int = stats["memory_bytes"]
	var voxels := "%d × %d × %d voxels" % [grid.x, grid.y, grid.z]
	return "%s in %.0f ms, %s" % [voxels, bake_usec / 1000.0, String.humanize_size(memory_bytes)]


func describe_searches() -> String:
	var mean_usec := float(_search_usec) / maxi(paths_found, 1)
	return "%d paths, %.0f µs each on average" % [paths_found, mean_usec]


func _on_refresh_timeout() -> void:
	if mapper.is_baked():
		_figures.text = "%s\n%s\n%d times" % [describe_bake(), describe_searches(), catches]


func _on_drone_caught_target() -> void:
	catches += 1


func _on_path_ready(result: NavPathResult) -> void:
	paths_found += 1
	_search_usec += result.cpu_usec


func _on_path_failed(_result: NavPathResult) -> void:
	paths_failed += 1

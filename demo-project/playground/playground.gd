extends Node3D
## Searches again whenever an option or an end changes, and shows the result.

signal answered(result: NavPathResult)

const Options := preload("res://playground/options.gd")
const Tube := preload("res://common/tube.gd")
const SMOKE_BLOCKING := 0.5

@export var settings: NavPathSettings

## A solver, unlike `find_path()`, keeps to `batch_size`, and a slow search stalls no frame.
var _solver := NavPathSolver.new()

@onready var mapper: NavigationMapper3D = $NavigationMapper3D
@onready var start: Node3D = $Start
@onready var target: Node3D = $Target
@onready var options: Options = %Options
@onready var figures: Label = %Figures
@onready var _smoke: MeshInstance3D = $Smoke
@onready var _path: Tube = $Path
@onready var _smoothed_path: Tube = $SmoothedPath


func _ready() -> void:
	options.add_heading("Map")
	options.add_resource(mapper.data, ["lod_ratio", "hybrid_optimization"])
	options.add_resource(settings)
	_solver.path_ready.connect(_on_path_ready)


func _exit_tree() -> void:
	_solver.cancel()


func _search() -> void:
	_solver.cancel()
	_solver.solve(mapper, start.global_position, target.global_position, settings)
	figures.modulate.a = 0.7


func _on_bake_finished(error: Error) -> void:
	# A bake can end between a change of scene and the freeing of this one.
	if error == OK and is_inside_tree():
		mapper.set_blocking_in_box(_smoke.global_transform * _smoke.get_aabb(), SMOKE_BLOCKING)
		_search()


func _on_path_ready(result: NavPathResult) -> void:
	if result.code == NavPathResult.CANCELLED:
		return
	_path.draw(result.path)
	_smoothed_path.draw(result.smoothed_path)
	var shape := [result.length, result.cost, result.path.size(), result.links.size()]
	var effort := [result.cpu_usec, result.iterations, result.frames]
	var lines: PackedStringArray = [
		"%s  %s" % [_code_name(result.code), result.id],
		"%.2f m    cost %.2f    points %d    links %d" % shape,
		"%d µs    steps %d    frames %d" % effort,
		result.description,
	]
	figures.text = "\n".join(lines)
	figures.modulate.a = 1.0
	answered.emit(result)


func _code_name(code: int) -> String:
	# The types of links have the same values as the first codes.
	for constant in ClassDB.class_get_integer_constant_list(&"NavPathResult", true):
		var value := ClassDB.class_get_integer_constant(&"NavPathResult", constant)
		if value == code and not constant.begins_with("LINK_"):
			return constant
	return str(code)

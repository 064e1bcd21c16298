extends Node3D
## Builds a maze of rooms, one by one, while the party walks toward the treasure.
## Each room's scene has a mapper with a saved bake. Maps that touch join by themselves.

const SIDE := 8.0
const SIZE := Vector2i(6, 4)
## The ways out of a room. Each is a quarter turn from the one before.
const WAYS: Array[Vector2i] = [Vector2i.RIGHT, Vector2i.UP, Vector2i.LEFT, Vector2i.DOWN]

## Each scene by its doors, with one bit for each of WAYS.
@export var rooms: Dictionary[int, PackedScene] = {}

var treasures_found := 0

var _random := RandomNumberGenerator.new()
## The doors of each cell that has no room yet, in the order in which they are built.
var _plan: Dictionary[Vector2i, int] = {}

@onready var _built: Node3D = $Rooms
@onready var _hero: Node3D = $Hero
@onready var _treasure: Node3D = $Treasure


func _ready() -> void:
	_random.seed = 5
	_begin_maze()


func _begin_maze() -> void:
	for room in _built.get_children():
		room.free()
	var here := Vector2i((Vector2(_hero.position.x, _hero.position.z) / SIDE).round())
	_plan = {here: 0}
	_carve_from(here)
	var opposite := SIZE - Vector2i.ONE - here
	_treasure.position = Vector3(opposite.x, 0.0, opposite.y) * SIDE
	_build_next()


func _carve_from(cell: Vector2i) -> void:
	var first := _random.randi() % 4
	for turn in 4:
		var way := (first + turn) % 4
		var next := cell + WAYS[way]
		if Rect2i(Vector2i.ZERO, SIZE).has_point(next) and not _plan.has(next):
			_plan[cell] |= 1 << way
			_plan[next] = 1 << (way + 2) % 4
			_carve_from(next)


func _build_next() -> void:
	if _plan.is_empty():
		return
	var cell: Vector2i = _plan.keys()[0]
	var doors := _plan[cell]
	_plan.erase(cell)
	var quarters := 0
	while not rooms.has(doors):
		doors = doors >> 1 | (doors & 1) << 3
		quarters += 1
	var room: Node3D = rooms[doors].instantiate()
	room.position = Vector3(cell.x, 0.0, cell.y) * SIDE
	room.rotation.y = quarters * PI / 2.0
	_built.add_child(room)


func _on_treasure_reached() -> void:
	treasures_found += 1
	_begin_maze()

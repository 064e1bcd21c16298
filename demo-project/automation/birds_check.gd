extends "res://automation/check.gd"
## The birds must cross, stay above the ground, and keep to land below the range's mean height.

const Birds := preload("res://birds/birds.gd")

var _demo: Birds
var _lowest := INF
var _under_birds: Array[float] = []


func _initialize() -> void:
	_demo = await open("res://birds/birds.tscn")
	await fly(45.0, _watch)
	var crest := range(-500, 500, 10).map(func(z: int) -> float: return _demo.height_at(0, z))
	var figures := [_demo.crossings, _lowest, _mean(_under_birds), _mean(crest)]
	print(
		"%d crossings, at least %.1f m up, over %.0f m where the crest's mean is %.0f m." % figures
	)
	var is_low := _mean(_under_birds) < 0.8 * _mean(crest)
	conclude(
		_demo.crossings >= _demo.count and _lowest > 3.0 and is_low, "the birds took the valleys"
	)


func _watch() -> void:
	for bird in _demo.birds:
		var ground := _demo.height_at(bird.position.x, bird.position.z)
		_lowest = minf(_lowest, bird.position.y - ground)
		if absf(bird.position.x) < 20.0:
			_under_birds.append(ground)


func _mean(values: Array) -> float:
	return (
		values.reduce(func(sum: float, value: float) -> float: return sum + value) / values.size()
	)

extends MultiMeshInstance3D
## Draws a line of points as a tube.

@export var radius := 0.06


func _ready() -> void:
	# Paths are in global space, so the tube must not move with its parent.
	top_level = true
	global_transform = Transform3D.IDENTITY

	var segment := CylinderMesh.new()
	segment.top_radius = 1.0
	segment.bottom_radius = 1.0
	segment.height = 1.0
	segment.radial_segments = 8
	segment.rings = 0
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = segment


func draw(points: PackedVector3Array) -> void:
	var segments := maxi(points.size() - 1, 0)
	if multimesh.instance_count < segments:
		multimesh.instance_count = segments
	multimesh.visible_instance_count = segments
	for i in segments:
		multimesh.set_instance_transform(i, _span(points[i], points[i + 1]))


## Stretches the unit cylinder between two points, and a little past them to close the joints.
func _span(from: Vector3, to: Vector3) -> Transform3D:
	var along := Vector3.UP if from.is_equal_approx(to) else from.direction_to(to)
	var side := along.cross(Vector3.UP if absf(along.y) < 0.9 else Vector3.RIGHT).normalized()
	var length := from.distance_to(to) + radius
	var axes := Basis(side * radius, along * length, side.cross(along) * radius)
	return Transform3D(axes, from.lerp(to, 0.5))

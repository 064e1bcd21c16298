extends MultiMeshInstance3D
## Draws a line of points as a tube.

@export var radius := 0.06
## Its radius at the first point, as a share of `radius`.
@export_range(0.0, 1.0) var taper := 1.0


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
		var width := radius * lerpf(taper, 1.0, (i + 1.0) / segments)
		multimesh.set_instance_transform(i, _span(points[i], points[i + 1], width))


## Stretches the unit cylinder between two points, and a little past them to close the joints.
func _span(from: Vector3, to: Vector3, width: float) -> Transform3D:
	var along := Vector3.UP if from.is_equal_approx(to) else from.direction_to(to)
	var side := along.cross(Vector3.UP if absf(along.y) < 0.9 else Vector3.RIGHT).normalized()
	var length := from.distance_to(to) + width
	var axes := Basis(side * width, along * length, side.cross(along) * width)
	return Transform3D(axes, from.lerp(to, 0.5))

// A debug mesh's faces, with a line wherever a coordinate of UV is whole.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never, fog_disabled;

// Faces are drawn this many metres nearer, so that they don't sink into stairs and rough ground.
const float NEARER = 0.12;

void vertex() {
	vec3 in_view = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	bool is_orthogonal = PROJECTION_MATRIX[3][3] == 1.0;
	vec3 away = is_orthogonal ? vec3(0.0, 0.0, -1.0) : normalize(in_view);
	POSITION = PROJECTION_MATRIX * vec4(in_view - away * min(NEARER, length(in_view) / 2.0), 1.0);
}

void fragment() {
	vec2 pixel = max(fwidth(UV), vec2(1e-6));
	vec2 distance_in_pixels = abs(fract(UV + 0.5) - 0.5) / pixel;
	float line = 1.0 - min(min(distance_in_pixels.x, distance_in_pixels.y), 1.0);
	// Lines that are too dense to tell apart fade out.
	line *= 1.0 - smoothstep(0.1, 0.4, max(pixel.x, pixel.y));
	ALBEDO = OUTPUT_IS_SRGB ? COLOR.rgb : pow(COLOR.rgb, vec3(2.2));
	ALPHA = min(COLOR.a * (1.0 + 1.8 * line), 1.0);
}

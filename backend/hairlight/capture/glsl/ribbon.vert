// One triangle strip over all strands. Each has a slot for each point drawn, and one of no width at both ends.

// In samples.
#define TAP_SPACING 24.0
#define WIDEST_HIDDEN 8.0
#define AT(list, index) texelFetch(list, ivec2((index) % ROW, (index) / ROW), 0)

// Whether the pieces of ribbon on both sides of a vertex lie behind what is drawn already. Long ones count as seen.
bool is_hidden(vec4 clip, vec4 piece)
{
  vec2 span = abs(piece.xy * clip.w - clip.xy * piece.w) / (clip.w * clip.w) * 0.5 * u.size;
  float taps = max(ceil(max(span.x, span.y) / TAP_SPACING), 1.0);
  bool hidden = taps <= 8.0 && clip.w > 2.0 * abs(piece.w);
  for (float tap = -taps; hidden && tap <= taps; tap++) {
    vec4 point = clip + piece * tap / (taps + 0.5);
    vec3 seen = point.xyz / point.w * 0.5 + 0.5;
    hidden = seen.z > texelFetch(farthest, ivec2(clamp(seen.xy * u.size, vec2(0.0), u.size - 1.0)) / CELL, 0).r;
  }
  return hidden;
}

void main()
{
  int vertex = (gl_InstanceID + int(u.first_chunk)) * CHUNK + int(corner);
  int steps = int(u.steps);
  int slot_index = min((vertex >> 1) / steps, int(u.last_row) * ROW + int(u.last_column));
  vec4 slot = AT(slots, slot_index);
  float has_width = min(slot.w, 1.0);
  int index = int(slot.y) * ROW + int(slot.x);

  // A negative radius marks a tip. Catmull-Rom, with a parabola at each end.
  vec4 a = AT(points, max(index - 1, 0));
  vec4 b = AT(points, index);
  vec4 c = AT(points, index + int(b.w > 0.0));
  vec4 d = AT(points, index + int(b.w > 0.0) + int(c.w > 0.0));
  bool is_tip = b.w < 0.0;
  bool is_root = a.w < 0.0 || index == 0;
  vec3 chord = is_tip ? b.xyz - a.xyz : c.xyz - b.xyz;
  vec3 leaving = is_tip || is_root ? chord : 0.5 * (c.xyz - a.xyz);
  vec3 arriving = c.w < 0.0 ? 2.0 * chord - leaving : 0.5 * (d.xyz - b.xyz);
  leaving = is_root ? 2.0 * chord - arriving : leaving;
  float t = is_tip ? 0.0 : has_width * float((vertex >> 1) % steps) / u.steps;
  vec3 cubic = leaving + arriving - 2.0 * chord;
  vec3 square = chord - leaving - cubic;
  vec3 position = b.xyz + t * (leaving + t * (square + t * cubic));
  vec3 direction = leaving + t * (2.0 * square + 3.0 * t * cubic);

  vec4 clip = u.to_clip * vec4(position, 1.0);
  vec4 along = u.to_clip * vec4(direction, 0.0);
  vec2 heading = (along.xy * clip.w - clip.xy * along.w) * u.size;
  heading /= max(abs(heading.x), abs(heading.y)) + 1e-30;
  vec2 normal = vec2(-heading.y, heading.x) / max(length(heading), 1e-6);
  float true_width = 2.0 * mix(abs(b.w), abs(c.w), t) * u.focal;
  float width = max(true_width, u.least_width * abs(clip.w));
  float side = float(vertex & 1) * 2.0 - 1.0;
  // A ribbon of no width costs next to nothing.
  if (u.culls > 0.0 && has_width > 0.0 && width < WIDEST_HIDDEN * clip.w && is_hidden(clip, along * u.stride / u.steps)) {
    has_width = 0.0;
  }
  clip.xy += normal * side * width * has_width / u.size;
  gl_Position = clip;

#if DYED
  int ahead = int(t > 0.0);
  // Strands turn color at slightly different lengths, as dyed hair does.
  float reached = mix(slot.w, AT(slots, slot_index + ahead).w, t) - 1.0 + 0.2 * (fract(slot.z * 37.0) - 0.5);
  vec4 own = u.has_dyes > 0.0 ? mix(AT(dyes, index), AT(dyes, index + ahead), t) : vec4(0.0);
  strand_dye = own + (1.0 - own.a) * mix(u.root, u.tip, smoothstep(0.05, 0.85, reached));
#endif
  tangent = (u.to_camera * vec4(direction, 0.0)).xyz;
  // The strand's random number, how solid it is, and the way across it once it is wide enough to look round.
  strand = vec3(fract(slot.z + u.seed), true_width / width, side * smoothstep(3.0, 12.0, width / abs(clip.w)));
}

// The depth of the farthest sample in a cell: whatever lies behind it is hidden in all of the cell.
void main()
{
  ivec2 first = ivec2(gl_FragCoord.xy) * CELL;
  float farthest = 0.0;
  for (int i = 0; i < CELL * CELL; i++) {
    ivec2 texel = min(first + ivec2(i % CELL, i / CELL), ivec2(u.size) - 1);
    farthest = max(farthest, texelFetch(depths, texel, 0).r);
  }
  color = vec4(farthest);
}

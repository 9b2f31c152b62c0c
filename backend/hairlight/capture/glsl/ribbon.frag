void main()
{
  vec3 t = tangent / max(length(tangent), 1e-30);
  // The sign of z, which shading ignores, is made positive so that x and y tell it.
  vec2 flat_tangent = t.z < 0.0 ? -t.xy : t.xy;
  // Alpha is zero off the groom, up to one on a thin strand, and over one toward the rim of a wide one.
  float alpha = max(strand.y, 0.01) + strand.z * strand.z;
  color = vec4(flat_tangent, strand.x, alpha) * u.is_groom;
#if DYED
  dye = strand_dye;
#endif
}

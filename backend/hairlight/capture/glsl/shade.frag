// Shades a pixel's samples and averages them. Positions are along the camera's axes, in radii of the groom.

// How much of a light gets through to p, judged by how deep p lies under the outermost hair. The sky's come first.
float exposure(int light, vec3 p, vec2 offset, float reach)
{
  vec3 at = (u.to_map[light] * vec4(p, 1.0)).xyz * 0.5 + 0.5;
  ivec2 texel = clamp(ivec2(at.xy * float(MAP) + offset), ivec2(0), ivec2(MAP - 1));
  float outermost = light < SKY ? texelFetch(sky_map, texel + ivec2(light * MAP, 0), 0).r :
                                  texelFetch(lamp_map, texel + ivec2((light - SKY) * MAP, 0), 0).r;
  // Flat at first, since the maps are too coarse to tell which of the top strands lies over which.
  float depth = max(at.z - outermost, 0.0) / reach;
  return outermost == 0.0 ? 0.0 : (1.0 + 1.6 * depth) * exp(-1.6 * depth);
}

float across(vec3 tangent, vec3 direction)
{
  float c = dot(tangent, direction);
  return max(1.0 - c * c, 1e-6);
}

vec3 light_at(vec3 p, vec3 tangent, vec4 random, vec2 spread)
{
  // Each strand has its own offset into the shadow maps and its own tilt: soft shadows, and a broken highlight.
  vec2 jitter = random.xy - 0.5;
  vec2 turned = vec2(-jitter.y, jitter.x);
  vec3 sum = u.scattered.rgb;
  for (int i = 0; i < SKY; i += 2) {
    sum += u.sky[i].rgb * exposure(i, p, spread + 4.0 * jitter, 0.016);
    sum += u.sky[i + 1].rgb * exposure(i + 1, p, spread + 14.0 * turned, 0.03);
  }
  for (int i = 0; i < LAMPS; i++) {
    vec3 offset = u.place[i].xyz - p * u.place[i].w;
    vec3 toward = normalize(offset);
    float softness = u.lamp[i].w;
    float wide = 0.4 + 1.6 * softness;
    float lit = (exposure(SKY + i, p, spread + 3.0 * wide * jitter, 0.015) +
                 exposure(SKY + i, p, spread + 12.0 * wide * turned, 0.03) +
                 exposure(SKY + i, p, spread - 30.0 * wide * jitter, 0.06)) / 3.0;
    lit *= smoothstep(u.cone[i].x, u.cone[i].y, -dot(toward, u.axis[i].xyz));
    // A head of hair is roughly a ball, and turns away from the lamp as one.
    lit *= 0.65 + 0.45 * dot(normalize(p + vec3(0.0, 0.0, 0.05)), toward);
    lit *= min(dot(u.place[i].xyz, u.place[i].xyz) / dot(offset, offset), 9.0);

    vec3 halfway = normalize(toward + vec3(0.0, 0.0, 1.001));
    float gloss = across(normalize(tangent + (random.z - 0.5) * 0.16 * halfway), halfway);
    float highlight = mix(0.9, 0.6, softness) * pow(gloss, mix(52.0, 20.0, softness)) + 0.2 * pow(gloss, 6.0);
    float through = 1.6 * pow(max(-toward.z, 0.0), 3.0) * lit;
    sum += u.lamp[i].rgb * lit * (0.5 * sqrt(across(tangent, toward)) + u.gloss * highlight + through);
  }
  return sum;
}

vec4 randoms(vec4 strand)
{
  return fract(floor(strand.z * 1024.0) * vec4(0.7548777, 0.5698403, 0.6180340, 0.4142136));
}

void main()
{
  ivec2 first = ivec2(gl_FragCoord.xy) * SAMPLES;
  vec4 sum = vec4(0.0);
  vec4 dyes = vec4(0.0);
  vec3 light = vec3(0.0);
  float nearest = -1e30;
  vec2 axis = vec2(0.0);
  int hair = 0;  // a bit for each sample
  vec2 centre = gl_FragCoord.xy * float(SAMPLES) / u.size * 2.0 - 1.0;
  vec4 near = u.from_clip * vec4(centre, -1.0, 1.0);
  vec4 far = u.from_clip * vec4(centre, 1.0, 1.0);
  vec3 ray = far.xyz / far.w - near.xyz / near.w;
  for (int i = 0; i < SAMPLES * SAMPLES; i++) {
    vec4 strand = texelFetch(strands, first + ivec2(i % SAMPLES, i / SAMPLES), 0);
    float roundness = 1.0 - 0.6 * max(strand.a - 1.0, 0.0);
    float is_hair = float(strand.a > 0.0);
    sum += is_hair * vec4(mix(0.05, 1.0, strand.z) * roundness, randoms(strand).w, min(strand.a, 1.0), 1.0);
    hair |= int(is_hair) << i;
  }
  // Each sample of hair in turn, up to the most that are lit. They are not all looped over, since SIMD lanes would idle.
  float lit = 0.0;
  for (; hair != 0 && lit < u.most_lit; lit++) {
    int i = int(lit) % 2 == 0 ? findLSB(hair) : findMSB(hair);
    hair &= ~(1 << i);
    ivec2 texel = first + ivec2(i % SAMPLES, i / SAMPLES);
    vec4 strand = texelFetch(strands, texel, 0);
    vec3 ndc = vec3((vec2(texel) + 0.5) / u.size, texelFetch(depths, texel, 0).r) * 2.0 - 1.0;
    vec4 unprojected = u.from_clip * vec4(ndc, 1.0);
    vec3 p = unprojected.xyz / unprojected.w;
    vec3 tangent = vec3(strand.xy, sqrt(max(1.0 - dot(strand.xy, strand.xy), 0.0)));
    // The samples of a pixel read neighboring texels, which filters the shadow maps at no cost.
    vec2 spread = 3.0 * ((vec2(texel - first) + 0.5) / float(SAMPLES) - 0.5);
    light += light_at(p, tangent, randoms(strand), spread);
    dyes += texelFetch(strand_dyes, texel, 0);
    nearest = max(nearest, p.z);
    vec2 seen = tangent.xy - ray.xy * tangent.z / ray.z;
    axis += vec2(seen.x * seen.x - seen.y * seen.y, 2.0 * seen.x * seen.y) / max(dot(seen, seen), 1e-12);
  }
  lit = max(lit, 1.0);
  float covered = max(sum.a, 1.0);
  // Strands are drawn at least a sample wide. One that crosses the pixel alone gets back its thinness.
  float coverage = sum.a / float(SAMPLES * SAMPLES);
  float solid = mix(max(sqrt(sum.b / covered), 0.5), 1.0, smoothstep(0.35, 1.0, coverage));
  float shading = dot(light, vec3(0.299, 0.587, 0.114)) / lit;
  color = vec4(sum.r / covered, pow(shading / BRIGHTEST, 0.4545), sum.g / covered, coverage * solid);
  dye = dyes / lit;
  light += 1e-9;
  light_color = vec4(pow(light / max(max(light.r, light.g), light.b), vec3(0.4545)), 1.0);
  height = vec4(nearest);
  orientation = vec4(0.5 + 0.5 * axis / lit, 0.0, 1.0);
}

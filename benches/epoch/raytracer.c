// examples/raytracer.epoch, with a tagged union.
#include <math.h>
#include <stdlib.h>

#include "../../examples/png.c"

typedef struct {
  float x, y, z;
} vector;

static vector plus(vector a, vector b) {
  return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vector minus(vector a, vector b) {
  return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static vector times(vector a, float k) {
  return (vector){a.x * k, a.y * k, a.z * k};
}

static float dot(vector a, vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static float least(float a, float b) {
  return a < b ? a : b;
}

static float greatest(float a, float b) {
  return a > b ? a : b;
}

typedef struct {
  vector origin, direction;
} ray;

typedef struct {
  enum { SPHERE, BOX, PLANE } tag;
  union {
    struct {
      vector centre;
      float radius;
      vector colour;
      float shine;
    } sphere;
    struct {
      vector low, high, colour;
    } box;
    struct {
      float height;
      vector light, dark;
    } plane;
  };
} shape;

static const float FAR = 1e6f, NEAR = 0.001f;

static void clip(float low, float high, float origin, float direction, float *enters,
                 float *leaves) {
  float a = (low - origin) / direction, b = (high - origin) / direction;
  *enters = greatest(*enters, least(a, b));
  *leaves = least(*leaves, greatest(a, b));
}

static inline float hit(const shape *s, const ray *r) {
  switch (s->tag) {
  case SPHERE: {
    vector offset = minus(s->sphere.centre, r->origin);
    float along = dot(offset, r->direction);
    float gap = along * along - dot(offset, offset) + s->sphere.radius * s->sphere.radius;
    if (!(gap > 0)) return FAR;
    float first = along - sqrtf(gap);
    return first > NEAR ? first : FAR;
  }
  case BOX: {
    float enters = NEAR, leaves = FAR;
    clip(s->box.low.x, s->box.high.x, r->origin.x, r->direction.x, &enters, &leaves);
    clip(s->box.low.y, s->box.high.y, r->origin.y, r->direction.y, &enters, &leaves);
    clip(s->box.low.z, s->box.high.z, r->origin.z, r->direction.z, &enters, &leaves);
    return enters < leaves && enters > NEAR ? enters : FAR;
  }
  default:
    return r->direction.y < 0 ? (s->plane.height - r->origin.y) / r->direction.y : FAR;
  }
}

typedef struct {
  vector normal, colour;
  float shine;
} surface;

static surface shade(const shape *s, vector point) {
  switch (s->tag) {
  case SPHERE:
    return (surface){times(minus(point, s->sphere.centre), 1 / s->sphere.radius), s->sphere.colour,
                     s->sphere.shine};
  case BOX: {
    vector normal = point.y > s->box.high.y - NEAR   ? (vector){0, 1, 0}
                    : point.z < s->box.low.z + NEAR  ? (vector){0, 0, -1}
                    : point.x < s->box.low.x + NEAR  ? (vector){-1, 0, 0}
                    : point.x > s->box.high.x - NEAR ? (vector){1, 0, 0}
                                                     : (vector){0, 0, 1};
    return (surface){normal, s->box.colour, 0};
  }
  default: {
    int square = (int)(point.x + FAR) + (int)(point.z + FAR);
    return (surface){{0, 1, 0}, square & 1 ? s->plane.dark : s->plane.light, 0.15f};
  }
  }
}

typedef struct {
  shape shapes[8];
  int count;
  vector light;
} scene;

static bool is_lit(const scene *s, const ray *r, float reach) {
  for (int at = 0; at < s->count; at++)
    if (s->shapes[at].tag != PLANE && hit(&s->shapes[at], r) < reach) return false;
  return true;
}

static vector trace(const scene *s, const ray *r, int bounces) {
  float distance = FAR;
  int nearest = -1;
  for (int at = 0; at < s->count; at++) {
    float found = hit(&s->shapes[at], r);
    if (found < distance) distance = found, nearest = at;
  }
  if (nearest < 0)
    return plus((vector){0.75f, 0.85f, 1}, times((vector){-0.9f, -0.7f, -0.2f}, r->direction.y));

  vector point = plus(r->origin, times(r->direction, distance));
  surface found = shade(&s->shapes[nearest], point);
  point = plus(point, times(found.normal, NEAR));
  vector bounced = minus(r->direction, times(found.normal, 2 * dot(r->direction, found.normal)));

  vector towards = minus(s->light, point), colour = times(found.colour, 0.25f);
  float reach = sqrtf(dot(towards, towards));
  towards = times(towards, 1 / reach);
  float facing = dot(found.normal, towards);
  if (facing > 0 && is_lit(s, &(ray){point, towards}, reach)) {
    float glint = greatest(0, 20 * dot(bounced, towards) - 19);
    glint = 2 * glint * glint * found.shine;
    colour = plus(times(found.colour, 0.25f + 0.75f * facing), (vector){glint, glint, glint});
  }
  if (bounces == 0 || !(found.shine > 0)) return colour;
  vector reflected = trace(s, &(ray){point, bounced}, bounces - 1);
  return plus(times(colour, 1 - found.shine), times(reflected, found.shine));
}

enum { SIZE = 300 };

static int level(float value) {
  return (int)(255 * greatest(0, least(1, value)));
}

static int draw(const scene *s, int32_t *image) {
  int total = 0;
  float step = 1.0f / SIZE;
  for (int y = 0; y < SIZE; y++)
    for (int x = 0; x < SIZE; x++) {
      vector through = {(x + 0.5f) * step - 0.5f, 0.35f - (y + 0.5f) * step, 1};
      ray first = {{0, 0.6f, -0.5f}, times(through, 1 / sqrtf(dot(through, through)))};
      vector colour = trace(s, &first, 3);
      int red = level(colour.x), green = level(colour.y), blue = level(colour.z);
      image[y * SIZE + x] = red << 16 | green << 8 | blue;
      total += red + green + blue;
    }
  return total;
}

int main(int argc, char **argv) {
  static int32_t image[SIZE * SIZE];
  scene s = {
      .shapes = {{SPHERE, .sphere = {{0.1f, 0, 5}, 1, {0.9f, 0.2f, 0.15f}, 0.35f}},
                 {PLANE, .plane = {-1, {0.9f, 0.9f, 0.85f}, {0.25f, 0.3f, 0.35f}}},
                 {SPHERE, .sphere = {{1.7f, -0.4f, 4.2f}, 0.6f, {0.95f, 0.75f, 0.15f}, 0.2f}},
                 {SPHERE, .sphere = {{-0.6f, -0.65f, 3.2f}, 0.35f, {0.2f, 0.7f, 0.3f}, 0.1f}},
                 {SPHERE, .sphere = {{-1.9f, 0.7f, 5.3f}, 0.5f, {0.8f, 0.8f, 0.8f}, 0.7f}},
                 {BOX, .box = {{-2.4f, -1, 4.8f}, {-1.4f, 0.2f, 5.8f}, {0.2f, 0.4f, 0.9f}}},
                 {BOX, .box = {{0.4f, -1, 2.9f}, {0.9f, -0.7f, 3.4f}, {0.7f, 0.3f, 0.8f}}}},
      .count = argc < 3 ? 7 : 1,
      .light = {4, 6, 0},
  };
  int total = 0;
  for (int frames = argc > 1 ? atoi(argv[1]) : 1; frames > 0;) {
    s.light.x = 4 - 0.01f * --frames;
    total = draw(&s, image);
  }
  printf("%g\n", (float)total / (3 * SIZE * SIZE));
  return !write_png("raytracer.png", image, SIZE, SIZE);
}

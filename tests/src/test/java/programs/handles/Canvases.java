package programs.handles;

import java.util.ArrayList;
import java.util.List;

/** A program with handles of its own that are not {@code AutoCloseable}. */
public final class Canvases {
  static class Resource {
    void dispose() {}
  }

  static class Canvas extends Resource {
    final int width;

    Canvas(int width) {
      this.width = width;
    }

    public int depth() {
      return 4;
    }

    void draw() {}

    String name() {
      return "canvas";
    }
  }

  static final class Layer {
    final Canvas canvas;

    Layer(Canvas canvas) {
      this.canvas = canvas;
    }

    void dispose() {}

    void paint() {}
  }

  /** It points into its canvas, and its dispose() has no guard. */
  static final class Pen {
    Pen(Canvas canvas) {}

    void line() {}

    void dispose() {}
  }

  /** Lent by a pool, and so born anew each time. */
  static final class Brush {
    void stroke() {}
  }

  static final class Brushes {
    private final List<Brush> idle = new ArrayList<>();

    Brush take() {
      return idle.isEmpty() ? new Brush() : idle.remove(0);
    }

    void give(String reason, Brush brush) {
      idle.add(brush);
    }
  }

  static final class Misdescribed {
    void free() {}
  }

  public static void main(String[] args) throws InterruptedException {
    Brushes brushes = new Brushes();
    for (int i = 0; i < 3; i++) {
      Brush brush = takeBrush(brushes);
      brush.stroke();
      brushes.give("done", brush);
    }
    Canvas canvas = makeCanvas();
    Layer kept = makeLayer(canvas);
    makeLayer(canvas);
    makePreview();
    Pen early = makePen(canvas);
    early.line();
    early.dispose();
    Collector.collect();
    canvas.dispose();
    System.out.println(canvas.name());
    if (args.length > 0) {
      drawLate(canvas);
      paintLate(kept);
      disposeAgain(early);
      outliveCanvas();
      makeLayer(makeCanvas());
      takeBrush(brushes);
      new Misdescribed().free();
    }
  }

  static Brush takeBrush(Brushes brushes) {
    return brushes.take();
  }

  static Canvas makeCanvas() {
    return new Canvas(100) {};
  }

  static void makePreview() {
    new Canvas(1).draw();
  }

  static Layer makeLayer(Canvas canvas) {
    return new Layer(canvas);
  }

  static Pen makePen(Canvas canvas) {
    return new Pen(canvas);
  }

  static void disposeAgain(Pen pen) {
    pen.dispose();
  }

  static void outliveCanvas() {
    Canvas canvas = new Canvas(2);
    Pen pen = new Pen(canvas);
    canvas.dispose();
    lineLate(pen);
    pen.dispose();
  }

  static void lineLate(Pen pen) {
    pen.line();
  }

  static void drawLate(Canvas canvas) {
    canvas.draw();
  }

  static void paintLate(Layer layer) {
    layer.paint();
  }
}

<?php

// ksid with Laravel's Eloquent. Load Composer's autoloader first, as with auto_prepend_file.

declare(strict_types=1);

use Illuminate\Database\Capsule\Manager as Capsule;
use Illuminate\Database\Eloquent\Concerns\HasUlids;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Database\Eloquent\ModelNotFoundException;
use Illuminate\Database\Eloquent\Relations\HasMany;
use Illuminate\Database\Schema\Blueprint;
use Illuminate\Support\Str;

/** As Laravel's manual has it. Its new IDs are lower case, and the server's answers are not. */
class StockPost extends Model
{
    use HasUlids;

    protected $table = 'posts';

    public function comments(): HasMany
    {
        return $this->hasMany(Comment::class, 'post_id');
    }
}

/** The cure. */
class Post extends StockPost
{
    public function newUniqueId(): string
    {
        return (string) Str::ulid();
    }
}

class Comment extends Model
{
    public $timestamps = false;
}

function expect(mixed $want, mixed $got): void
{
    $want === $got or throw new LogicException(json_encode(compact('want', 'got')));
}

$capsule = new Capsule();
$capsule->addConnection(['driver' => 'pgsql', 'database' => getenv('PGDATABASE')]);
$capsule->setAsGlobal();
$capsule->bootEloquent();

// Blueprint's own ulid() makes a char(26).
Capsule::schema()->create('posts', function (Blueprint $table) {
    $table->rawColumn('id', 'ulid')->primary();
    $table->timestamps();
});
Capsule::schema()->create('comments', function (Blueprint $table) {
    $table->id();
    $table->rawColumn('post_id', 'ulid');
    $table->foreign('post_id')->references('id')->on('posts');
});

// Eloquent matches related rows by comparing strings, so a new StockPost loses its comments.
foreach ([StockPost::class => 0, Post::class => 1] as $class => $found) {
    $post = $class::create();
    $post->comments()->create();
    expect($found, $post->load('comments')->comments->count());
}

// In a route, either case finds the row, and junk is a 404.
expect($post->id, (new Post())->resolveRouteBinding(strtolower($post->id))->id);
try {
    expect('an exception', (new Post())->resolveRouteBinding('junk'));
} catch (ModelNotFoundException) {
}

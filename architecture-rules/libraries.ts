const names = (list: string): string[] => list.trim().split(/\s+/);

export const loggers = names(`
  pino pino-* nestjs-pino winston winston-* nest-winston bunyan bunyan-* log4js loglevel signale consola
  tslog roarr npmlog morgan debug electron-log @logtape/* @logtail/* @aws-lambda-powertools/logger
  @google-cloud/logging @google-cloud/logging-* loglayer bole
`);

const frameworks = names(`
  @nestjs/* express fastify @fastify/* koa @koa/* @hapi/hapi hapi restify hono elysia next nuxt react
  @angular/* vue @adonisjs/* @loopback/* @feathersjs/* @tsed/* @midwayjs/* sails moleculer routing-controllers
  inversify @inversifyjs/* tsyringe typedi awilix reflect-metadata class-validator class-transformer
  typeorm sequelize sequelize-typescript prisma @prisma/client @mikro-orm/* mongoose drizzle-orm knex
`);

const metrics = names(`
  prom-client @opentelemetry/* @opencensus/* hot-shots node-statsd statsd-client dd-trace datadog-metrics
  newrelic elastic-apm-node applicationinsights @sentry/* aws-embedded-metrics aws-xray-sdk aws-xray-sdk-*
  @aws-lambda-powertools/metrics @aws-lambda-powertools/tracer @willsoto/nestjs-prometheus measured-core
`);

export const bannedLibraries = [...frameworks, ...loggers, ...metrics];

/** Test runners use these for their own purposes, so merely resolving one through a test tool is no fault. */
export const testToolPlumbing = ['debug', 'consola', 'npmlog'];

export const buildTools = names(`
  typescript tslib ts-node tsx tsup tsc-* tsconfig-paths jiti esbuild esbuild-* rollup rollup-* @rollup/* vite
  webpack webpack-* ts-loader parcel unbuild tsdown @swc/* @babel/* babel-* eslint eslint-* @eslint/*
  */eslint-* typescript-eslint @typescript-eslint/* prettier prettier-* @biomejs/* oxlint xo tslint knip madge
  dependency-cruiser ts-morph outbox-conformance husky lint-staged @commitlint/* @changesets/* semantic-release
  turbo nx @nx/* lerna rimraf nodemon concurrently npm-run-all* typedoc @microsoft/api-extractor
  @nestjs/cli @nestjs/schematics
`);

export const brokerSdks = names(`
  kafkajs node-rdkafka kafka-node @confluentinc/* @platformatic/kafka amqplib amqp-connection-manager
  rabbitmq-client rabbitmq-stream-js-client @cloudamqp/amqp-client rascal rhea rhea-promise nats nats.ws
  @nats-io/* mqtt pulsar-client stompit @stomp/* zeromq nsqjs redis @redis/* ioredis bull bullmq
  @aws-sdk/client-sqs @aws-sdk/client-sns @aws-sdk/client-kinesis @aws-sdk/client-eventbridge
  @google-cloud/pubsub @azure/service-bus @azure/event-hubs @nestjs/microservices @golevelup/nestjs-rabbitmq
`);
